#include <fmt/format.h>

#include "bench/topics.h"

namespace replay::bench {

void refereeQueue(const Setting& setting) {
  const std::int64_t games = setting.scaled(1000);
  outputOf(setting, fmt::format(R"(mkdir entries; for seed in $(seq {}); do
    "$replay" record -o entries/$seed.rply --seed $seed --ticks 1200 --ai 2 || exit; done
    ls entries/* > once; for turn in $(seq 10); do cat once; done > often)",
                                games));
  // The program fails unless it accepts every one.
  const std::string queue = "verify --untrusted --any-seed --print age --json --files-from - < ";
  Cost folder;
  Cost refereed;
  for (int turn = 0; turn < setting.repeats(3); ++turn) {
    for (const auto& [least, arguments] :
         {std::pair(&folder, std::string("verify entries --json")), {&refereed, queue + "once"}}) {
      const Cost cost = costOf([&, &call = arguments] { runProgram(setting, call); });
      *least = {std::min(least->wall, cost.wall), std::min(least->cpu, cost.cpu)};
    }
  }
  report("referee a one-minute colony game from a queue",
         1000 * refereed.wall / static_cast<double>(games), "ms");
  report("  times verifying them as a folder", refereed.wall / folder.wall, "target: 1.3 or less");
  report("  the same in processor time", refereed.cpu / folder.cpu);
  const Usage few = runProgram(setting, queue + "once");
  const Usage many = runProgram(setting, queue + "often");
  report(fmt::format("peak memory over {} of them", 10 * games), many.peakMebibytes, "MiB");
  report("  times that for a tenth", many.peakMebibytes / few.peakMebibytes, "target: flat");
}

}  // namespace replay::bench
