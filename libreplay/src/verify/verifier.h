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
};

/// verify(), without the second run. It always reads to the end of the replay, since damage
/// outranks every other verdict.
CheckResult verifyOnce(RecordReader& reader, Model& model, const VerifyOptions& options,
                       const VerifyHooks& hooks = {});

/// Plays a replay that diverged once more, from its start. If the game then does something else,
/// `diverged` is changed to say that the game is not deterministic.
void checkRepeatable(CheckResult& diverged, RecordReader& reader, Model& model,
                     const VerifyOptions& options);

}  // namespace replay
