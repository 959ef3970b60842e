#pragma once

// Without the other build's source, what a line does shows where it has moved to.

#include <map>

#include "blame/game_trace.h"

namespace replay {

/// For lines of the other build, by file and number: their numbers in the tested build. A line that
/// is not listed has not moved.
using MovedLines = std::map<std::pair<std::string, int>, int>;

MovedLines inferMovedLines(const BuildTraces& before, const BuildTraces& now);

}  // namespace replay
