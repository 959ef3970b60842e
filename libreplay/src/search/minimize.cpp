#include "search/minimize.h"

#include <utility>

#include "search/shrinker.h"
#include "verify/compare_runs.h"
#include "verify/rerun.h"

namespace replay {
namespace {

class Minimizer {
 public:
  Minimizer(const Script& script, TrialRunner& runner, const MinimizeOptions& options)
      : script_(script), runner_(runner), options_(options) {}

  Minimized run() {
    Candidate original = script_.whole();
    wanted_ = runner_.runAlone(original, TrialMode::FromStart);
    Minimized result{.failure = wanted_,
                     .commandsBefore = script_.commandsIn(original),
                     .ticksBefore = original.ticks};
    if (wanted_.isOk() || (!options_.byTest && !wanted_.failingTick)) return result;
    cutAfter(wanted_, original);

    runner_.hurry(wanted_.verdict == Verdict::Timeout);
    // If saving and loading loses the failure, a search from keyframes would keep needless
    // commands.
    const bool trustsKeyframes =
        !options_.byTest && failsSameWay(wanted_, runner_.runAlone(original, TrialMode::InStages));
    Candidate best =
        search(original, trustsKeyframes ? TrialMode::FromKeyframes : TrialMode::FromStart);
    runner_.hurry(false);
    result.failure = runner_.runAlone(best, TrialMode::FromStart);
    if (!confirms(result.failure) && !options_.byTest) {
      // The keyframes or the short timeout have misled the search.
      best = search(original, TrialMode::FromStart);
      result.failure = runner_.runAlone(best, TrialMode::FromStart);
    }
    if (!confirms(result.failure)) {
      throw Error(ErrorCode::Diverged, script_.name(),
                  "the failure does not repeat from run to run, so it cannot be "
                  "shrunk; `replay synctest` may tell why");
    }
    result.commands = script_.commandsIn(best);
    result.best = std::move(best);
    result.trials = trials_;
    result.minimal = !stopped_;
    return result;
  }

 private:
  /// The search has seen the right loop. Other samples of it may, rarely, give another stack.
  [[nodiscard]] bool confirms(const CheckResult& last) const {
    return wanted_.verdict == Verdict::Timeout ? last.verdict == Verdict::Timeout
                                               : failsSameWay(wanted_, last);
  }

  void cutAfter(const CheckResult& failure, Candidate& candidate) const {
    if (failure.failingTick)
      cutTo(candidate, *failure.failingTick - script_.header().firstTick + 1);
  }

  Candidate search(Candidate best, TrialMode mode) {
    Shrinker shrinker(best, [&](std::size_t count, const auto& make, Candidate& into) {
      return tryInOrder(count, make, mode, into);
    });
    if (options_.byTest) shrinker.shortenEnd();
    shrinker.shrink();
    // The claim that no command can go must not depend on the game's save and load.
    const bool usedKeyframes = std::exchange(mode, TrialMode::FromStart) != TrialMode::FromStart;
    if (usedKeyframes && shrinker.removeRuns(1)) shrinker.shrink();
    return best;
  }

  std::optional<std::size_t> tryInOrder(std::size_t count,
                                        const std::function<Candidate(std::size_t)>& make,
                                        TrialMode mode, Candidate& best) {
    std::optional<std::size_t> found;
    if (stopped_) return found;
    const bool finished =
        runner_.runInOrder(count, make, mode, [&](std::size_t index, const CheckResult& result) {
          ++trials_;
          if (failsSameWay(wanted_, result)) {
            found = index;
            best = make(index);
            cutAfter(result, best);
          }
          if (options_.progress) options_.progress(best, trials_);
          return !found;
        });
    stopped_ = !finished && !found;
    return found;
  }

  const Script& script_;
  TrialRunner& runner_;
  const MinimizeOptions& options_;
  CheckResult wanted_;
  std::size_t trials_ = 0;
  bool stopped_ = false;
};

}  // namespace

Minimized minimize(const Script& script, TrialRunner& runner, const MinimizeOptions& options) {
  return Minimizer(script, runner, options).run();
}

std::unique_ptr<RecordReader> replayOf(const Script& script, const Candidate& candidate,
                                       Model* model, bool forceModel, const CheckResult& failure) {
  std::unique_ptr<RecordReader> commands = script.open(candidate);
  if (model == nullptr) return scratchCopyOf(*commands);
  // A described build can match the hashes of one that prints JSON only under that one's schema.
  if (failure.verdict == Verdict::Diverged && model->info().stateSchema == Schema::json())
    commands = hashedAsJson(std::move(commands));
  const Tick end = script.header().firstTick + candidate.ticks;
  const Tick firstBare = isCrashOrHang(failure.verdict) ? failure.failingTick.value_or(end) : end;
  Rerun rerun(*commands, *model,
              {{.forceModel = forceModel}, RerunOptions::Hashes::AsNewRecording, firstBare - 1});
  return scratchCopyOf(rerun);
}

}  // namespace replay
