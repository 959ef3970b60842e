#pragma once

#include "report/finding.h"
#include "report/side.h"

namespace replay::report {

/// Returns the HTML report for one or two sides, which may share their replay. However long the
/// replays are, the page stays under 5 MB.
std::string pageFor(std::span<const Side> sides, const Finding& finding);

}  // namespace replay::report
