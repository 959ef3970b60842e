#include "verify/synctest.h"

#include <algorithm>
#include <random>
#include <thread>

#include "container/digest.h"
#include "sim/model_wrapper.h"
#include "sim/states.h"
#include "verify/rerun.h"

namespace replay {
namespace {

/// Leaves dirty holes of many sizes in the heap, in no order, for as long as the result is held.
/// A second run would otherwise tend to get its objects in the order of the first, and zeroed.
std::vector<Buffer> fragmentHeap() {
  constexpr std::size_t largest = 1024;
  constexpr std::size_t eachSize = 48;
  constexpr std::uint8_t dirt = 0xa5;
  std::vector<Buffer> freed;
  std::vector<Buffer> kept;
  for (std::size_t size = 16; size <= largest; size += 16) {
    for (std::size_t count = 0; count < eachSize; ++count) {
      freed.emplace_back(size, dirt);
      kept.emplace_back(size, dirt);
    }
  }
  std::ranges::shuffle(freed, std::minstd_rand());
  return kept;
}

void loadOwnSave(Model& model, const std::optional<Buffer>& save) try {
  if (!save || !model.load(*save)) throw Error(ErrorCode::Crashed, "it declines");
} catch (const Error& error) {
  throw error.at("the model cannot load its own save");
}

/// Saves, restarts the game and loads, which loses whatever the save leaves out.
class Reloading final : public ModelWrapper {
 public:
  Reloading(std::unique_ptr<Model> model, const Header& header, const SyncOptions& options,
            SyncReport& report)
      : ModelWrapper(std::move(model)), header_(header), options_(options), report_(report) {}

  void step(const StepInput& input, StepOutput& output) override {
    model_.step(input, output);
    if (++steps_ % options_.saveInterval != 0) return;
    const std::optional<Buffer> state = save();
    if (++report_.loads % restartInterval() == 0) {
      const Clock::time_point before = Clock::now();
      model_.start(header_.seed, header_.config);
      quickestStart_ = std::min(quickestStart_, Clock::now() - before);
      ++report_.loadsAfterRestart;
    }
    loadOwnSave(model_, state);
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// A game that is slow to start, such as an emulator, is restarted less often.
  [[nodiscard]] std::int64_t restartInterval() const {
    constexpr int startsToJudgeBy = 5;
    constexpr std::chrono::milliseconds slowStart{20};
    constexpr int slowInterval = 60;
    if (options_.restartInterval > 0) return options_.restartInterval;
    const bool isSlow = report_.loadsAfterRestart >= startsToJudgeBy && quickestStart_ >= slowStart;
    return isSlow ? slowInterval : 1;
  }

  const Header& header_;
  const SyncOptions& options_;
  SyncReport& report_;
  Clock::duration quickestStart_ = Clock::duration::max();
  std::int64_t steps_ = 0;
};

std::uint64_t checksumOfHashes(RecordReader& reader) {
  Digest digest;
  while (const TickRecord* record = reader.next()) {
    for (const Hash& hash : record->hashes) digest.add(hash.value);
  }
  return digest.value();
}

/// Runs the check Rollback or Mispredict.
void checkRollbacks(SyncReport& report, RecordReader& reference, const Build& build,
                    PlaybackOptions playback, const SyncOptions& options) {
  const bool isWrong = report.check == SyncCheck::Mispredict;
  playback.rollbacks = Rollbacks::Mispredicted;
  playback.rollbackDepth = options.rollback;
  playback.guesses = {isWrong, isWrong, isWrong};
  const ModelFactory& tested = options.isolatesGame ? build.inNewProcess : build.model;
  report.result = compareWithRollbacks(reference, build, tested, playback);
  if (!isWrong) return;
  report.mispredictions = report.result.rollbacks;
  if (const std::optional<Tick> tick = firstBadTickOf(report.result))
    report.wrongPlays = wrongPlaysBefore(*tick, rewound(reference), playback);
}

}  // namespace

void waitForNextSecond(std::chrono::system_clock::time_point start) {
  // time() lags behind the precise clock by a few milliseconds.
  std::this_thread::sleep_until(std::chrono::ceil<std::chrono::seconds>(start) +
                                std::chrono::milliseconds(20));
}

CheckResult checkDeterminism(SyncCheck check, RecordReader& reference, const Build& build,
                             const PlaybackOptions& playback) {
  if (check == SyncCheck::Fresh) return compareRuns(reference, build, build.inNewProcess, playback);
  const std::vector<Buffer> held = fragmentHeap();
  return compareRuns(reference, build, build.model, playback, 2);
}

CheckResult nondeterminismIn(RecordReader& renewed, const Build& build,
                             const PlaybackOptions& playback, bool waitsForClock) {
  if (waitsForClock) waitForNextSecond(std::chrono::system_clock::now());
  CheckResult result = checkDeterminism(SyncCheck::Twice, renewed, build, playback);
  if (result.isOk()) result = checkDeterminism(SyncCheck::Fresh, renewed, build, playback);
  requirePlayable(result);
  if (result.verdict == Verdict::Diverged) {
    result.cause =
        "the model differs from itself, so new hashes would not hold; see `replay synctest`";
  }
  return result;
}

SyncReport syncTest(RecordReader& reader, const Build& build, const PlaybackOptions& playback,
                    const SyncOptions& options,
                    const std::function<void(const SyncReport&)>& onProgress) {
  std::unique_ptr<RecordReader> reference;
  std::vector<Message> notes;
  {
    const auto model = build.model.create();
    Rerun plain(rewound(reader), *model, {playback});
    reference = scratchCopyOf(plain);
    if (!plain.crash.isOk()) return {plain.crash};
    if (!plain.brokenInvariant.isOk()) {
      notes.push_back("The plain run " + headlineOf(plain.brokenInvariant) + ".");
    }
  }
  const auto plainRunEnded = std::chrono::system_clock::now();
  SyncReport report{.result = {.ticks = reference->tickCount().value_or(0)},
                    .plainRun = checksumOfHashes(*reference)};
  const auto createForLoadCheck = [&]() -> std::unique_ptr<Model> {
    return std::make_unique<Reloading>(build.model.create(), reference->header(), options, report);
  };
  std::optional<bool> canLoad;
  for (const SyncCheck check : options.checks) {
    report.check = check;
    if (onProgress) onProgress(report);
    if (check <= SyncCheck::Fresh) {
      if (options.waitsForClock && options.earlierRun != report.plainRun)
        waitForNextSecond(plainRunEnded);
      report.result = checkDeterminism(check, *reference, build, playback);
    } else {
      if (!canLoad) canLoad = canSaveAndLoad(build.model, reference->header());
      if (*canLoad && check == SyncCheck::SaveLoad) {
        report.result = compareRuns(*reference, build, {"", createForLoadCheck}, playback);
      } else if (*canLoad) {
        checkRollbacks(report, *reference, build, playback, options);
        if (check == SyncCheck::Mispredict)
          std::ranges::copy(report.result.notes, std::back_inserter(notes));
      }
    }
    requirePlayable(report.result);
    if (!report.result.isOk()) break;
    (check <= SyncCheck::Fresh || canLoad == true ? report.passed : report.skipped)
        .push_back(check);
    report.check.reset();
  }
  report.result.complete = reference->ending().complete;
  report.result.notes = std::move(notes);
  return report;
}

}  // namespace replay
