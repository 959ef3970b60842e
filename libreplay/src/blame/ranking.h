#pragma once

// Chooses the leads among all that two traces differ in.

#include "blame/parting.h"

namespace replay {

/// The best comes first.
std::vector<Lead> rankLeads(const TraceDiff& diff, const SourceMatch& sources,
                            const AgreeingTick& agreeing);

/// Whether a changed line is likely to have made the builds part in this very tick.
bool explainsParting(const TraceDiff& diff, const SourceMatch& sources,
                     const AgreeingTick& agreeing);

/// The places that wrote the request's fields, in the order of their first writes.
std::vector<Lead> writersIn(const GameTrace& trace);

}  // namespace replay
