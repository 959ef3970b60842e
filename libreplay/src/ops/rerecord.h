#pragma once

// Lets the AIs play the games of a batch anew, and replaces each replay in place.

#include "ops/batch/batch.h"
#include "suite/recipe.h"

namespace replay {

struct RerecordRequest {
  bool replacesEdits = false;
  bool isDryRun = false;
};

/// Each result that has a replay has been written, unless this is a dry run.
void rerecordReplays(const Batch& batch, const RerecordRequest& request,
                     const BatchListener<Rerecording>& listener);

}  // namespace replay
