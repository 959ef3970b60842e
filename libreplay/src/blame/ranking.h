#pragma once

// Chooses the leads among all that two traces differ in.

#include "blame/parting.h"

namespace replay {

/// A changed line with no more doubt than this is likely to be the fault.
constexpr double mostDoubtOfLikely = 30;
/// The place where the builds part shows that they do, but seldom why.
constexpr double doubtOfDifference = 50;

/// The best comes first.
std::vector<Lead> rankLeads(const TraceDiff& diff, const SourceMatch& sources,
                            const AgreeingTick& agreeing);

/// For a tick after which the states agree: the changed lines that made the builds write other
/// values.
std::vector<Lead> changesWithEffect(const TraceDiff& diff, const SourceMatch& sources);

/// Whether a changed line is likely to have made the builds part in this very tick.
bool explainsParting(const TraceDiff& diff, const SourceMatch& sources,
                     const AgreeingTick& agreeing);

/// The places that wrote the request's fields, in the order of their first writes.
std::vector<Lead> writersIn(const GameTrace& trace);

}  // namespace replay
