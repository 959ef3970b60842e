#pragma once

#include "edit/match_diff.h"
#include "report/finding.h"

namespace replay::report {

/// The groups, and the differences between the two files of filesToShow().
Finding findingOf(const MatchDiff& match);

/// The positions of the two files that the page shows side by side.
std::array<std::size_t, 2> filesToShow(const MatchDiff& match);

}  // namespace replay::report
