#include <fmt/format.h>

#include <cmath>

#include "bench/topics.h"
#include "colony/colony.h"
#include "container/tick_buffer.h"
#include "os/paths.h"
#include "replay/reader.h"
#include "replay/recorder.h"
#include "replay/verify.h"

namespace replay::bench {
namespace {

struct Playing {
  double verifySeconds = HUGE_VAL;
  double bareSeconds = HUGE_VAL;  ///< Only steps, from commands that are already in memory.
};

/// The two take turns, so that both meet the same load.
Playing timePlaying(const Setting& setting, const std::string& path) {
  Reader reader(path);
  std::vector<TickBuffer> storage;
  while (const TickRecord* record = reader.next()) {
    storage.emplace_back(TickRecord{.tick = record->tick, .commands = record->commands});
  }
  std::vector<StepInput> steps;
  steps.reserve(storage.size());
  for (TickBuffer& tick : storage)
    steps.push_back({tick.tick, tick.record().commands, reader.sources()});
  const auto model = colony::factory().create();
  const auto stepAll = [&] {
    model->start(reader.header().seed, reader.header().config);
    StepOutput output;
    for (const StepInput& step : steps) {
      output.clear();
      model->step(step, output);
    }
  };
  const auto verifyAll = [&] { mustVerify(path, *model); };
  Playing best;
  for (int round = 0; round < setting.repeats(15); ++round) {
    best.verifySeconds = std::min(best.verifySeconds, bestCpuSeconds(1, verifyAll));
    best.bareSeconds = std::min(best.bareSeconds, bestCpuSeconds(1, stepAll));
  }
  return best;
}

/// The ticks just before keyframes are the furthest from the one before.
double slowestSeekSeconds(const Setting& setting, const std::string& path, std::int64_t ticks) {
  const std::int64_t interval = RecorderOptions().keyframeInterval;
  double slowest = 0;
  for (Tick target{interval - 2}; target.value < ticks; target = target + interval) {
    slowest = std::max(slowest, bestCpuSeconds(setting.repeats(5), [&] {
                         Reader reader(path);
                         const auto model = colony::factory().create();
                         Playback(reader, *model).seek(target);
                       }));
  }
  return slowest;
}

}  // namespace

void resimulation(const Setting& setting) {
  const std::int64_t twoHours = setting.scaled(2 * 3600 * 20);
  const std::string path = setting.scratch + "/long.rply";
  runProgram(setting, fmt::format("record -o long.rply --ticks {}", twoHours));
  const auto [playing, bare] = timePlaying(setting, path);
  report("verify two hours of the default game", playing * 1e3, "ms");
  report("  times a bare step loop", playing / bare, "target: 1.2 or less");
  const double seek = slowestSeekSeconds(setting, path, twoHours);
  report("open it and seek, at the slowest place", seek * 1e3, "ms");
  report("  times as fast as playing it through", playing / seek, "target: over 100");

  Reader reader(path);
  while (reader.next() != nullptr) {
  }
  const auto size = static_cast<double>(os::sizeOf(path));
  report("its size", size / 1024, "KiB");
  for (const auto& [content, bytes] : reader.bytesByContent()) {
    report("  " + content, 100 * static_cast<double>(bytes) / size, "%");
  }

  const std::string crowded = setting.scratch + "/crowded.rply";
  runProgram(setting,
             fmt::format("record -o crowded.rply --workers 1000 --ticks {}", setting.scaled(6000)));
  const Playing crowd = timePlaying(setting, crowded);
  report("verify with 1,000 workers, times a bare step loop",
         crowd.verifySeconds / crowd.bareSeconds, "target: 1.3 or less");
}

}  // namespace replay::bench
