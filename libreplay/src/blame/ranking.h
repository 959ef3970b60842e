#pragma once

// Chooses the leads among all that two traces differ in.

#include <set>

#include "blame/trace_diff.h"

namespace replay {

/// The keys of the places where the builds differ with no effect on the state.
using Harmless = std::set<std::uint64_t>;

/// `agreeing` compares a tick after which the states were still equal.
Harmless harmlessPlacesIn(const TraceDiff& agreeing);

/// The first difference that is no mere effect of the change on the changed lines. Code that both
/// builds share behaves alike until the fault has run, so the fault is no later than this.
std::optional<TraceDiff::Difference> partingOf(const TraceDiff& diff, const Harmless& harmless);

/// The best comes first.
std::vector<Lead> rankLeads(const TraceDiff& diff, const SourceMatch& sources,
                            const Harmless& harmless);

/// The places that wrote the request's fields, in the order of their first writes.
std::vector<Lead> writersIn(const GameTrace& trace);

}  // namespace replay
