#pragma once

// The sentences in which both the terminal and the report page give a comparison's result.

#include "edit/match_diff.h"

namespace replay {

/// Groups are called A, B, … Z, AA and so on.
std::string groupLabel(std::size_t group);

/// Such as "7 of 8 files agree; p3.rply parts from them at tick 412".
std::string matchHeadline(const MatchDiff& match);
/// Such as "ticks 0 to 599, of which 580 compared; states agree up to tick 579".
std::string describePeerFile(const MatchDiff& match, const PeerFile& file);
/// Where the group parts from an earlier one, or that it could not be compared. Empty for the
/// first.
std::string describeParting(const MatchDiff& match, std::size_t group);
/// Such as "at tick 412", or "at tick 412 or before" if the files cannot show when it began.
std::string atTickOrBefore(Tick tick, const PairDiff& diff);
/// What stands in place of the cause if that may be earlier than the files.
constexpr std::string_view causeMayBeEarlier =
    "The states never agree, so the cause may lie before the ticks that both have.";
/// Whether the set-up, the inputs or the simulation differed.
std::string describeCause(const Parting& parting);
/// What a reader must know before trusting the groups: a tie, or states that were not compared.
std::vector<std::string> matchCaveats(const MatchDiff& match);

/// Which of the sides called `a` and `b` the game reproduces, up to the tick where their states
/// part. Empty if that is not known.
std::string describeReproduced(const PairDiff& diff, std::string_view a, std::string_view b);
/// Why the fields are of a later tick, such as "the next shared keyframe". Empty if they are not.
std::string_view laterFieldsLabel(const PairDiff& diff);
/// For two replays: what was left out, and how their ranges of ticks differ, if nothing else does.
std::vector<std::string> describeExtents(const PairDiff& diff, std::string_view a,
                                         std::string_view b);

/// For files in which nothing differs, but whose hashes stop before `from`.
std::string uncheckedHeadline(Tick from);

}  // namespace replay
