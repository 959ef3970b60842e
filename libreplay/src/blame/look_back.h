#pragma once

// A fault may first spoil memory that is no part of the state, and show only some ticks later.

#include "blame/tracer.h"

namespace replay {

/// The latest tick, not long before `failing`, in which the builds begin to write other values at a
/// line that both have. `eventsInTick` bounds how far back that is looked for.
std::optional<Tick> findEarlierParting(const BuildPair& pair, std::array<Tracer, 2>& tracers,
                                       const SourceMatch& sources, Tick failing,
                                       std::size_t eventsInTick);

}  // namespace replay
