// What a large state costs a game that records, and the tools that read its replays.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <thread>

#include "bench/large_game.h"
#include "bench/topics.h"
#include "container/keyframe_codec.h"
#include "os/file.h"
#include "os/paths.h"
#include "replay/playback.h"
#include "replay/reader.h"
#include "replay/recorder.h"
#include "sim/model_wrapper.h"

namespace replay::bench {
namespace {

const std::int64_t interval = RecorderOptions().keyframeInterval;

/// How a game takes part in its keyframes.
enum class Manner { Prepared, Unprepared, OnlySave };

struct CountedSaves final : ModelWrapper {
  explicit CountedSaves(Manner own) : ModelWrapper(largeGame().create()), manner(own) {}

  std::optional<Bytes> saveIn(Buffer& spare) override {
    ++saves;
    if (manner != Manner::OnlySave) return model_.saveIn(spare);
    return spare = model_.save().value_or(Buffer());
  }

  Manner manner;
  int saves = 0;
};

/// What the ticks of one recording cost the game's thread, in seconds.
struct TickCosts {
  double worst = 0;  ///< In wall time.
  double worstOnProcessor = 0;
  std::vector<double> withKeyframe;  ///< In processor time.
  double finish = 0;                 ///< In wall time.
};

double threadSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

TickCosts recordLive(const std::string& path, std::int64_t kilobytes, std::int64_t ticks,
                     Manner manner) {
  const std::string config = fmt::format(R"({{"kilobytes":{}}})", kilobytes);
  CountedSaves game(manner);
  game.start(0, config);
  Recorder recorder(path, {.model = game.info(), .config = config}, {.overwrite = true});
  if (manner != Manner::Unprepared) recorder.prepare(game);
  TickCosts costs;
  for (std::int64_t tick = 0; tick < ticks; ++tick) {
    game.saves = 0;
    const double start = threadSeconds();
    costs.worst = std::max(costs.worst, bestSeconds(1, [&] { recorder.step(game); }));
    const double seconds = threadSeconds() - start;
    costs.worstOnProcessor = std::max(costs.worstOnProcessor, seconds);
    if (game.saves > 0) costs.withKeyframe.push_back(seconds);
    // A live game idles between ticks. This one idles far less than at 60 ticks a second.
    std::this_thread::sleep_for(std::chrono::microseconds(50 + kilobytes / 20));
  }
  costs.finish = bestSeconds(1, [&] { recorder.finish(game); });
  return costs;
}

void measureTicks(const std::string& path, std::int64_t kilobytes, std::int64_t ticks) {
  const Buffer from(kilobytes * 1000, 1);
  Buffer to(from.size(), 2);
  const double copySeconds =
      bestSeconds(7, [&] { std::memcpy(to.data(), from.data(), from.size()); });
  if (to != from) throw std::runtime_error("the copy was left out");
  report("  a memcpy of the state", copySeconds * 1e3, "ms");

  const auto record = [&](Manner manner, std::int64_t keyframes) {
    return recordLive(path, kilobytes, std::min(ticks, keyframes * interval), manner);
  };
  const TickCosts unprepared = record(Manner::Unprepared, 1);
  const TickCosts onlySave = record(Manner::OnlySave, 7);
  const TickCosts costs = recordLive(path, kilobytes, ticks, Manner::Prepared);
  report("  the worst tick, in memcpys", costs.worst / copySeconds, "target at 10 MB: 3 or less");
  report("  the same in processor time", costs.worstOnProcessor / copySeconds);
  report("    the median tick with a keyframe", median(costs.withKeyframe) / copySeconds);
  report("    the worst without prepare()", unprepared.worstOnProcessor / copySeconds);
  report("    the worst with only save()", onlySave.worstOnProcessor / copySeconds);
  report("    the median keyframe with only save()", median(onlySave.withKeyframe) / copySeconds);
  report("  finish", costs.finish, "s");
}

void measureFile(const Setting& setting, const std::string& path, std::int64_t ticks) {
  Reader reader(path);
  Compressor compressor(Compression::Fast);
  double wholeBytes = 0;
  std::int64_t keyframes = 0;
  while (const TickRecord* record = reader.next()) {
    if (record->keyframe == nullptr) continue;
    ++keyframes;
    wholeBytes += static_cast<double>(
        KeyframeEncoder::encodeWhole(record->tick, *record->keyframe, compressor).bytes.size());
  }
  const std::int64_t leftOut = ticks / interval - keyframes;
  report("  keyframes that were left out", static_cast<double>(leftOut));
  report("  the file, as a share of its keyframes stored whole",
         static_cast<double>(os::sizeOf(path)) / wholeBytes, "target at 10 MB: 0.2 or less");

  const auto game = largeGame().create();
  const auto seekSeconds = [&](std::int64_t keyframe) {
    double best = 1e9;
    for (int repeat = 0; repeat < setting.repeats(5); ++repeat) {
      Reader again(path);
      Playback playback(again, *game);
      best =
          std::min(best, bestCpuSeconds(1, [&] { playback.seek(Tick{keyframe * interval - 1}); }));
    }
    return best;
  };
  const double whole = seekSeconds(1);
  report("  a seek to a whole keyframe", whole * 1e3, "ms");
  report("  to the end of a chain of deltas, over that",
         seekSeconds(std::min<std::int64_t>(16, ticks / interval)) / whole, "target: 5 or less");
}

void measureMemory(const Setting& setting, std::int64_t kilobytes, std::int64_t ticks) {
  const Setting faulty = setting.withFaultyGames();
  os::writeFile(setting.scratch + "/size.json", fmt::format(R"({{"kilobytes":{}}})", kilobytes));
  const auto peakOf = [&](const std::string& call) {
    return runProgram(faulty, call).peakMebibytes * 1048.576 / static_cast<double>(kilobytes);
  };
  report(
      "  peak memory of record, in states",
      peakOf(fmt::format(
          "record -o peak.rply --force --model large --config size.json --ai 0 --ticks {}", ticks)),
      "target at 100 MB: under 5");
  report("  peak memory of verify, in states", peakOf("verify peak.rply"),
         "target at 100 MB: under 5");
}

}  // namespace

void largeState(const Setting& setting) {
  for (const std::int64_t size : {200, 1000, 10'000, 100'000}) {
    const std::int64_t kilobytes = setting.quick ? 300 : size;
    const std::int64_t ticks = interval * (setting.quick ? 2 : size == 100'000 ? 17 : 32);
    const std::string path = fmt::format("{}/{}.rply", setting.scratch, size);
    report("a state of", static_cast<double>(kilobytes) / 1000, "MB");
    measureTicks(path, kilobytes, ticks);
    measureFile(setting, path, ticks);
    measureMemory(setting, kilobytes, ticks);
    if (setting.quick) break;
  }
}

}  // namespace replay::bench
