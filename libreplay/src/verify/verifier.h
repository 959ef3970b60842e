#pragma once

// The parts of verify() that the other checks and the worker processes use.

#include <functional>

#include "verify/result.h"

namespace replay {

struct VerifyHooks {
  Tick pauseAt = never;  ///< See Simulation::step().
  bool ignoresInvariants = false;
  /// Called at the divergent tick, and again once the fields are known. It returns whether to play
  /// on, which finds the fields at the next keyframe and the tick at which the hashes agree again.
  std::function<bool(const CheckResult& soFar, Simulation& simulation)> onDivergence;
  /// From this tick on, the view is compared with the replay's history. That finds the fields at a
  /// tick which has no hash. It must not be before `pauseAt`.
  Tick comparesHistoryFrom = never;
  /// Called after the start and after each tick from `pauseAt` on, until the game fails.
  std::function<void(Simulation& simulation)> onPause;
  StepWatcher* watcher = nullptr;
};

/// verify(), without the second run. It always reads to the end of the replay, since damage
/// outranks every other verdict.
CheckResult verifyOnce(RecordReader& reader, Model& model, const VerifyOptions& options,
                       const VerifyHooks& hooks = {});

/// Plays a replay that diverged once more, from its start, and watches the ticks before the
/// divergence. That gives `diverged` its suspects, or its exact fields if the replay has history.
/// If the game does something else this time, `diverged` says that it is not deterministic.
void explainBySecondRun(CheckResult& diverged, RecordReader& reader, Model& model,
                        const VerifyOptions& options);

}  // namespace replay
