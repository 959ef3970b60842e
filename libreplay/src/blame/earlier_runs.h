#pragma once

// A changed line may set a value that acts only much later, or in a library whose work is not seen.

#include "blame/lead.h"
#include "blame/tracer.h"

namespace replay {

/// The changed lines that ran before the tick `failing`, however long ago, the likeliest first. A
/// few that were not seen to run come last. `traces` are those of that tick.
std::vector<Lead> leadsFromEarlierRuns(const BuildPair& pair, std::array<Tracer, 2>& tracers,
                                       const SourceMatch& sources, Tick failing,
                                       const std::array<BuildTraces, 2>& traces);

}  // namespace replay
