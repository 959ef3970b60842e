#pragma once

// The parts of verify() that the other checks and the worker processes use.

#include <functional>

#include "verify/result.h"

namespace replay {

struct VerifyHooks {
  Tick pauseAt = never;  ///< See Simulation::step().
  bool ignoresInvariants = false;
  bool ignoresRecording = false;  ///< Only plays, to find a crash or a broken invariant.
  /// Called at the divergent tick, and again once the fields are known. It returns whether to play
  /// on, which finds the fields at the next keyframe and the tick at which the hashes agree again.
  std::function<bool(const CheckResult& soFar, Simulation& simulation)> onDivergence;
  /// Called after the start and after each tick from `pauseAt` on, until the game fails.
  std::function<void(Simulation& simulation)> onPause;
  StepWatcher* watcher = nullptr;
};

/// verify(), without checkSaves() and the second run. It always reads to the end of the replay,
/// since damage outranks every other verdict.
CheckResult verifyOnce(RecordReader& reader, Model& model, const VerifyOptions& options,
                       const VerifyHooks& hooks = {});

/// A crash contradicts a recording only if that went on past it, and a broken invariant never does.
enum class Counted { Contradictions, AllFailures };

/// How the game fails on the replay, or Ok. `reader` must be able to seek. Throws Error if the
/// replay cannot be played.
CheckResult recordedDifference(RecordReader& reader, Model& model, const PlaybackOptions& options,
                               Counted counted = Counted::Contradictions);

/// The part of VerifyOptions::everyKeyframe that follows a run with no failure: loads each save of
/// `reader`, which is at its start, and makes `result` Diverged if one does not give its view.
void checkSaves(CheckResult& result, RecordReader& reader, Model& model,
                const PlaybackOptions& options);

/// Plays a replay that diverged once more, from its start, and watches the ticks before the
/// divergence. That gives `diverged` its suspects, or its exact fields if the replay has history.
/// If the game does something else this time, `diverged` says that it is not deterministic.
void explainBySecondRun(CheckResult& diverged, RecordReader& reader, Model& model,
                        const VerifyOptions& options);

}  // namespace replay
