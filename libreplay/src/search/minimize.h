#pragma once

// Shrinks a failing replay to the fewest commands and ticks that fail the same way.

#include <functional>

#include "search/trial.h"

namespace replay {

/// Runs trials. Most are expected to crash or hang, so the `replay` program runs them in workers.
class TrialRunner {
 public:
  /// It is given each result in order, and returns whether to go on.
  using OnResult = std::function<bool(std::size_t index, const CheckResult& result)>;

  virtual ~TrialRunner() = default;

  /// Plays one candidate on a new instance of the game, even if the search's time is up.
  virtual CheckResult runAlone(const Candidate& candidate, TrialMode mode) = 0;
  /// Plays `make(0)` up to `make(count - 1)`. Returns false if it ended early.
  virtual bool runInOrder(std::size_t count, const std::function<Candidate(std::size_t)>& make,
                          TrialMode mode, const OnResult& onResult) = 0;
  /// Switches to a shorter timeout, or back. Shrinking a hang waits for the timeout at every step.
  virtual void hurry(bool isHurried) = 0;
};

struct MinimizeOptions {
  /// A test command judges the candidates, so failures have no tick, and no keyframes are used.
  bool byTest = false;
  std::function<void(const Candidate& best, std::size_t trials)> progress;
};

struct Minimized {
  /// As confirmed from the start, on a new instance. Ok if the script does not fail.
  CheckResult failure;
  std::optional<Candidate> best;  ///< Nothing if there was no failure to shrink.
  std::size_t commandsBefore = 0;
  std::int64_t ticksBefore = 0;
  std::size_t trials = 0;
  bool minimal = false;      ///< Otherwise the search was stopped.
  std::size_t commands = 0;  ///< In `best`, apart from its rollbacks.

  [[nodiscard]] bool hasRollbacks() const { return best && best->picks.size() > commands; }
};

/// Throws Error: Diverged if the failure does not repeat.
Minimized minimize(const Script& script, TrialRunner& runner, const MinimizeOptions& options);

/// The candidate as a replay that can seek, with the hashes that `model` gives it up to the crash
/// or hang in `failure`. With no model it has no hashes.
std::unique_ptr<RecordReader> replayOf(const Script& script, const Candidate& candidate,
                                       Model* model, bool forceModel,
                                       const CheckResult& failure = {});

}  // namespace replay
