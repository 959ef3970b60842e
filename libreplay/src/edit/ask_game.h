#pragma once

// What a model adds to a comparison: which side it reproduces, and the fields of the very tick.

#include "edit/match_diff.h"

namespace replay {

struct GameToAsk {
  ModelFactory model;
  std::optional<ModelFactory> otherBuild;  ///< It is tried for the fields too.
  PlaybackOptions playback;
};

/// Sets `reproduced`, and brings the fields as near to firstStateTick as it can. Both readers must
/// be able to seek. Returns why the fields are not those of that tick, if they are not.
std::optional<Error> askGame(PairDiff& diff, RecordReader& a, RecordReader& b,
                             const GameToAsk& game);

/// The same for each parting of a match.
void askGame(MatchDiff& match, std::span<RecordReader* const> readers, const GameToAsk& game);

}  // namespace replay
