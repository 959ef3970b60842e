#pragma once

// Chooses the leads among all that two traces differ in.

#include <set>

#include "blame/trace_diff.h"

namespace replay {

/// What the builds did in a tick after which their states were still equal. Places go by key.
struct AgreeingTick {
  explicit AgreeingTick(const TraceDiff& diff);

  std::set<std::uint64_t> run;
  std::set<std::uint64_t> differing;  ///< The builds differ there with no effect on the state.
  std::set<std::uint64_t> unsteady;   ///< These also include those with slight differences.
};

/// The first difference that is no mere effect of the change on the changed lines. Code that both
/// builds share behaves alike until the fault has run, so the fault is no later than this.
std::optional<TraceDiff::Difference> partingOf(const TraceDiff& diff, const AgreeingTick& agreeing);

/// The best comes first.
std::vector<Lead> rankLeads(const TraceDiff& diff, const SourceMatch& sources,
                            const AgreeingTick& agreeing);

/// The places that wrote the request's fields, in the order of their first writes.
std::vector<Lead> writersIn(const GameTrace& trace);

}  // namespace replay
