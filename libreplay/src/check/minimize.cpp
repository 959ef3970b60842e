#include "check/minimize.h"

#include <fmt/format.h>

#include "check/renew.h"
#include "check/shrinker.h"
#include "convert/formats.h"
#include "os/paths.h"
#include "os/temporary_folder.h"

namespace replay {

auto partsOf(Is<Candidate> auto& it) { return std::tie(it.picks, it.ticks); }

namespace {

class Minimizer {
 public:
  Minimizer(const Script& script, const MinimizeOptions& options)
      : script_(script), options_(options) {
    if (options.test) folder_.emplace(os::temporaryFolder());
  }

  Minimized run() {
    Minimized result{.commandsBefore = script_.whole().picks.size(),
                     .ticksBefore = script_.whole().ticks};
    wanted_ = judgeAfresh(script_.whole());
    if (wanted_.isOk() || (!options_.test && !wanted_.tick)) {
      result.finding = wanted_;
      return result;
    }
    Candidate original = script_.whole();
    cutAfter(wanted_, original);
    Candidate best = original;
    search(best, !options_.test && failsThroughKeyframes(original), hastily());
    result.finding = judgeAfresh(best);
    if (!failsSameWay(wanted_, result.finding) && !options_.test) {
      // The model's keyframes, or haste, have misled the search.
      best = original;
      search(best, false, options_.batch);
      result.finding = judgeAfresh(best);
    }
    if (!failsSameWay(wanted_, result.finding)) {
      throw Error(ErrorCode::Diverged,
                  script_.name() +
                      ": the failure does not repeat from run to run, so it cannot be "
                      "shrunk; `replay synctest` may tell why");
    }
    result.commands = best.picks.size();
    result.ticks = best.ticks;
    result.trials = trials_;
    result.minimal = !stopped_;
    result.replay = withHashes(best, result.finding);
    return result;
  }

 private:
  using Request = std::pair<Candidate, bool>;

  void cutAfter(const Finding& failure, Candidate& candidate) const {
    if (failure.tick) cutTo(candidate, *failure.tick - script_.header().firstTick + 1);
  }

  /// Each step towards a smaller hang waits for the timeout, so the search uses a shorter one.
  [[nodiscard]] BatchOptions hastily() const {
    BatchOptions batch = options_.batch;
    if (wanted_.verdict == Verdict::Timeout) {
      batch.timeout =
          std::min(batch.timeout, std::max(batch.timeout / 30, std::chrono::milliseconds(1000)));
    }
    return batch;
  }

  /// Plays it as a relay, each leg from a keyframe of the last. If the failure is lost on the way,
  /// a search from keyframes would take many commands for needed ones, and try each alone.
  [[nodiscard]] bool failsThroughKeyframes(const Candidate& candidate) const {
    const Outcome outcome = runIsolated(hastily(), [&](Pulse& pulse) {
      std::optional<Trial> trial;
      constexpr std::int64_t legs = 16;
      for (std::int64_t leg = 1; leg <= legs; ++leg) {
        Candidate beginning = candidate;
        cutTo(beginning, (candidate.ticks - 1) * leg / legs);
        judge(beginning, true, trial, pulse);
      }
      return pack(judge(candidate, true, trial, pulse));
    });
    return failsSameWay(wanted_, findingIn(outcome));
  }

  void search(Candidate& best, bool useKeyframes, BatchOptions batch) {
    batch.quiet = true;
    std::optional<Trial> trial;  // Each worker makes its own.
    WorkerPool pool(batch, [&](Bytes bytes, Pulse& pulse) {
      const auto [candidate, fromKeyframes] = unpack<Request>(bytes);
      return pack(judge(candidate, fromKeyframes, trial, pulse));
    });
    Shrinker shrinker(best, [&](std::size_t count, const auto& make, Candidate& into) {
      return tryInOrder(pool, count, make, useKeyframes, into);
    });
    if (options_.test) shrinker.shortenEnd();
    shrinker.shrink();
    // That no command can go is a promise, which must not rest on the model's save and load.
    if (std::exchange(useKeyframes, false) && shrinker.removeRuns(1)) shrinker.shrink();
  }

  std::optional<std::size_t> tryInOrder(WorkerPool& pool, std::size_t count,
                                        const std::function<Candidate(std::size_t)>& make,
                                        bool useKeyframes, Candidate& best) {
    std::optional<std::size_t> found;
    if (stopped_) return found;
    const bool finished = pool.run(
        count, [&](std::size_t index) { return pack(Request(make(index), useKeyframes)); },
        [&](std::size_t index, Outcome& outcome) {
          ++trials_;
          if (const Finding finding = findingIn(outcome); failsSameWay(wanted_, finding)) {
            found = index;
            best = make(index);
            cutAfter(finding, best);
          }
          if (options_.progress) options_.progress(best, trials_);
          return !found;
        });
    stopped_ = !finished && !found;
    return found;
  }

  static Finding findingIn(const Outcome& outcome) {
    return outcome.error ? failureIn(outcome) : unpack<Finding>(outcome.bytes);
  }

  [[nodiscard]] Finding judgeAfresh(const Candidate& candidate) const {
    return findingIn(runIsolated(options_.batch, [&](Pulse& pulse) {
      std::optional<Trial> trial;
      return pack(judge(candidate, false, trial, pulse));
    }));
  }

  Finding judge(const Candidate& candidate, bool useKeyframes, std::optional<Trial>& trial,
                Pulse& pulse) const {
    if (options_.test && folder_) return runTest(*options_.test, *folder_, candidate);
    if (!options_.models) throw Error(ErrorCode::BadInput, "there is neither a model nor a test");
    if (!trial) trial.emplace(script_, *options_.models, pulse);
    return trial->run(candidate, useKeyframes);
  }

  [[nodiscard]] Finding runTest(const TestCommand& test, const os::TemporaryFolder& parent,
                                const Candidate& candidate) const {
    const os::TemporaryFolder own(parent.path());
    const std::string path = os::joinPath(
        own.path(), fmt::format("candidate{}", formatNamed(options_.testFormat).suffixes.front()));
    const auto replay = withHashes(candidate, {});
    copy(*replay, *createReplay(path, replay->header(), {.format = options_.testFormat}));
    const std::optional<int> status = test.run(path, options_.batch.timeout);
    if (status == 0) return {Verdict::Failed, "the test exits with 0"};
    return {.cause = status ? fmt::format("the test exits with {}", *status)
                            : "the test does not end within --timeout"};
  }

  [[nodiscard]] std::unique_ptr<RecordReader> withHashes(const Candidate& candidate,
                                                         const Finding& failure) const {
    if (!options_.models) return makeSeekable(script_.open(candidate));
    const TrialModels& models = *options_.models;
    const ModelFactory& model =
        failure.verdict == Verdict::Diverged && models.against ? *models.against : models.model;
    const Subject subject{.open = [&] { return script_.open(candidate); },
                          .playback = {.forceModel = models.forceModel},
                          .timeout = options_.batch.timeout};
    Tick bareFrom = failure.verdict >= Verdict::Crashed ? failure.tick.value_or(never) : never;
    while (true) {
      Renewal renewal = renew(subject, model, bareFrom);
      if (renewal.replay) return std::move(renewal.replay);
      if (!renewal.failure.tick || *renewal.failure.tick >= bareFrom) {
        return makeSeekable(script_.open(candidate));
      }
      bareFrom = *renewal.failure.tick;
    }
  }

  const Script& script_;
  const MinimizeOptions& options_;
  std::optional<os::TemporaryFolder> folder_;
  Finding wanted_;
  std::size_t trials_ = 0;
  bool stopped_ = false;
};

}  // namespace

Minimized minimize(const Script& script, const MinimizeOptions& options) {
  return Minimizer(script, options).run();
}

}  // namespace replay
