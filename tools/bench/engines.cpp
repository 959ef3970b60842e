#include <fmt/format.h>

#include "bench/topics.h"
#include "hosts/process_model.h"

namespace replay::bench {

void engines(const Setting& setting) {
  constexpr int replays = 50;
  // It is the colony, served by the program after a pause.
  const std::string game =
      fmt::format("sleep {}; \"{}\" host", setting.quick ? 0.02 : 2.0, setting.program);
  std::vector<std::string> paths;
  for (int seed = 0; seed < (setting.quick ? 2 : replays); ++seed) {
    paths.push_back(fmt::format("{}/{}.rply", setting.scratch, seed));
    runProgram(setting, fmt::format("record -o {0}.rply --seed {0} --ticks 600", seed));
  }
  std::unique_ptr<Model> model;
  const double start = bestSeconds(1, [&] { model = commandFactory(game, {}).create(); });
  const double ticks = bestSeconds(setting.repeats(3), [&] {
    for (const std::string& path : paths) mustVerify(path, *model);
  });
  const double whole = bestSeconds(setting.repeats(3), [&] {
    runProgram(setting, fmt::format("verify . -j 1 --reuse-process --model 'exec:{}'", game));
  });
  report("one start of the game", start, "s");
  report("the ticks of 50 replays", ticks, "s");
  report("verify them, times one start plus the ticks", whole / (start + ticks),
         "target: 1.5 or less");
}

}  // namespace replay::bench
