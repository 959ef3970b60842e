#pragma once

// Compares replays, and lets the game show the fields at the first tick that differs.

#include "core/members.h"
#include "edit/match_diff.h"
#include "hosts/model_finder.h"

namespace replay {

struct DiffRequest {
  std::string otherBuild;  ///< The name of a second model, if one of the replays came from that.
  PlaybackOptions playback;
  MetadataRule metadata = MetadataRule::Compare;  ///< A match always ignores it.
};

struct DiffResult : PairDiff {
  std::optional<Error> whyInexact;  ///< Why the game could not show the exact tick's fields.
  bool modelWouldHelp = false;      ///< There is no model, and one could play both replays.
};

/// Throws Error if a replay is damaged, or a model that was named cannot be loaded.
DiffResult diffReplays(RecordReader& a, RecordReader& b, const DiffRequest& request,
                       const ModelFinder& models);

/// The same for all the files of a match. See diffMatch().
MatchDiff diffPeers(std::span<RecordReader* const> readers, const DiffRequest& request,
                    const ModelFinder& models);

std::string_view nameOf(SplitCause cause);
std::string_view nameOf(FieldSource source);
std::string_view nameOf(Reproduced answer);
void listMembers(Members& members, const CommandDifference& difference);
void listMembers(Members& members, const DiffResult& result);
void listMembers(Members& members, const PeerFile& file);
void listMembers(Members& members, const Parting& parting);
void listMembers(Members& members, const MatchDiff& match);

}  // namespace replay
