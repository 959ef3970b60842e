#pragma once

// Accepts a change of the game: a replay keeps its commands and gets the new outcomes.

#include <functional>

#include "verify/changes.h"
#include "verify/compare_runs.h"
#include "verify/expectations.h"

namespace replay {

/// Which hashes and keyframes a blessed replay gets.
enum class BlessedForm {
  AsRecorded,
  Lean,  ///< See RerunOptions::Hashes::Lean. It has history only if that is asked for.
  Full,  ///< As a new recording has them.
};

struct BlessOptions {
  bool acceptRejections = false;  ///< Commands that were accepted may now be rejected.
  bool acceptDivergence = true;   ///< Otherwise a migration has to reproduce the recording.
  bool alwaysWrite = false;       ///< Even if nothing changed.
  bool waitsForClock = true;      ///< See SyncOptions.
  bool addsHistory = false;       ///< Otherwise history stays at its ticks, unless it is made lean.
  BlessedForm form = BlessedForm::AsRecorded;
  bool onlyTestsExpectations = false;  ///< Plays the replay once, and writes nothing.
};

struct Blessing {
  Changes changes;
  /// Ok unless the replay was left alone for this reason. Its `complete` and `uncheckedChannels`
  /// describe the replay in either case.
  CheckResult refusal;
  bool written = false;
  std::int64_t droppedBlocks = 0;  ///< Blocks of a newer version, which cannot be copied.
  RunSummary summary;              ///< How the new run went. A broken expectation is no refusal.
};

struct BlessHooks {
  /// Stores the renewed replay. Without it, bless() is a dry run.
  std::function<void(RecordReader& renewed)> write;
  /// Called at the first divergence from the recording, since the game may crash afterwards.
  std::function<void(const Blessing& soFar)> onDivergence;
  std::span<const Expectation> expectations;
  /// Is asked before anything is written. Unless it gives Ok, that is the refusal.
  std::function<CheckResult()> objection;
};

/// Renews hashes, keyframes, rejections and the model's markers. A replay with no hashes gets them
/// as a new recording would. Nothing is written if nothing changed, if the model fails, or if it
/// does not repeat its new outcomes. `reader` must be able to seek. Throws Error, also for an
/// expectation that cannot be tested.
Blessing bless(RecordReader& reader, const Build& build, const PlaybackOptions& playback,
               const BlessOptions& options, const BlessHooks& hooks);

}  // namespace replay
