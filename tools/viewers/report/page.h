#pragma once

#include "report/finding.h"
#include "report/side.h"

namespace replay::report {

struct Page {
  std::string html;
  Message drawNote;  ///< Why pictures are missing; empty unless a draw call failed.
};

/// Returns the HTML report for one or two sides, which may share their replay. However long the
/// replays are, the page stays under 5 MB.
Page pageFor(std::span<const Side> sides, const Finding& finding);

}  // namespace replay::report
