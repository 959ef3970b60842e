#pragma once

// A game that only AIs played can be played anew under today's rules. The replay's header has its
// seed and config, and the recipe has the rest.

#include "replay/playback.h"
#include "verify/compare_runs.h"
#include "verify/expectations.h"
#include "verify/rejected_share.h"

namespace replay {

struct Rerecording {
  enum class Outcome {
    Recorded,
    NoRecipe,  ///< People or a script played it, or it is a clip.
    Edited,    ///< Its commands are no longer its recipe's, or it holds what people added.
    Refused,   ///< The new game is no fit replacement.
  };

  Outcome outcome = Outcome::NoRecipe;
  Share before;
  Share now;
  /// What people put into the old game's ticks, which has no place in the new one.
  std::vector<std::string> lost;
  CheckResult refusal;
  std::unique_ptr<RecordReader> replay;  ///< The new one, if it was recorded. It can seek.
};

struct RerecordOptions {
  PlaybackOptions playback;
  bool replacesEdits = false;
  bool isLean = false;  ///< See RerunOptions::Hashes::Lean.
  std::span<const Expectation> expectations;
  bool waitsForClock = true;  ///< See SyncOptions.
};

/// `old` must be able to seek. It asks for the game only if there is a recipe. The new game is
/// refused if it is nondeterministic or breaks an expectation. Throws Error, also if the game
/// breaks an invariant.
Rerecording rerecord(RecordReader& old, const std::function<Build()>& findBuild,
                     const RerecordOptions& options);

}  // namespace replay
