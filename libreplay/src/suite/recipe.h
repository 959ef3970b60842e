#pragma once

// A game that only AIs played can be played anew under today's rules. The replay's header has its
// seed and config, and the recipe has the rest.

#include "replay/playback.h"
#include "suite/ai_players.h"
#include "verify/rejected_share.h"

namespace replay {

/// The recipe of a game that `players` have played up to now, to be attached to its last tick.
Attachment recipeOf(const AiPlayers& players, const RecorderOptions& options);

struct Rerecording {
  enum class Outcome {
    Recorded,
    NoRecipe,  ///< People or a script played it, or it is a clip.
    Edited,    ///< Its commands are no longer its recipe's, or people have put markers in it.
  };

  Outcome outcome = Outcome::NoRecipe;
  Share before;
  Share now;
  std::int64_t droppedMarkers = 0;       ///< Those that people made, which belong to the old game.
  std::unique_ptr<RecordReader> replay;  ///< The new one, if it was recorded. It can seek.
};

struct RerecordOptions {
  PlaybackOptions playback;
  bool replacesEdits = false;
  bool isLean = false;  ///< See RerunOptions::Hashes::Lean.
};

/// Reads `old` to its end. It creates a model only if there is a recipe. Throws Error, also if the
/// game breaks an invariant.
Rerecording rerecord(RecordReader& old, const std::function<std::unique_ptr<Model>()>& createModel,
                     const RerecordOptions& options);

}  // namespace replay
