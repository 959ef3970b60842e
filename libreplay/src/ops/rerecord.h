#pragma once

// A game that only AIs played can be played anew under today's rules. The replay's header has its
// seed and config, and the recipe has the rest.

#include "ops/batch/batch.h"

namespace replay {

struct Rerecording {
  enum class Outcome {
    Recorded,
    NoRecipe,  ///< People or a script played it, or it is a clip.
    Edited,    ///< Its commands are no longer its recipe's, or it holds what people added.
    Refused,   ///< The new game is no fit replacement.
  };

  Outcome outcome = Outcome::NoRecipe;
  RejectedShare before;
  RejectedShare now;
  /// What people put into the old game's ticks, which has no place in the new one.
  std::vector<std::string> lost;
  CheckResult refusal;
};

struct RerecordRequest {
  bool replacesEdits = false;
  bool isDryRun = false;
};

/// Replaces each replay in place, unless this is a dry run. A new game is refused if it is
/// nondeterministic or breaks an expectation, and it is an error if it breaks an invariant.
void rerecordReplays(const Batch& batch, const RerecordRequest& request,
                     const BatchListener<Rerecording>& listener);

}  // namespace replay
