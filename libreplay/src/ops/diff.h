#pragma once

// Compares two replays, and lets the game show the fields at the first tick that differs.

#include "core/members.h"
#include "hosts/model_finder.h"
#include "replay/diff.h"
#include "replay/error.h"

namespace replay {

struct DiffRequest {
  std::string otherBuild;  ///< The name of a second model, if one of the replays came from that.
  PlaybackOptions playback;
};

struct DiffResult : ReplayDiff {
  std::vector<std::string> cutOffInputs;  ///< The names of the replays that are incomplete.
  std::optional<Error> whyInexact;        ///< Why the game could not show the exact tick's fields.
  bool modelWouldHelp = false;            ///< There is no model, and one could play both replays.
};

/// Throws Error if a replay is damaged, or a model that was named cannot be loaded.
DiffResult diffReplays(RecordReader& a, RecordReader& b, const DiffRequest& request,
                       const ModelFinder& models);

std::string_view nameOf(SplitCause cause);
void listMembers(Members& members, const CommandDifference& difference);
void listMembers(Members& members, const DiffResult& result);

}  // namespace replay
