#pragma once

// A new counter that nothing reads runs and writes in one build only, and cannot be the fault.

#include "blame/source_match.h"

namespace replay {

/// The added lines that declare, reset or raise such a counter.
std::vector<SourcePlace> linesOfUnreadCounters(const SourceMatch& sources);

}  // namespace replay
