#pragma once

#include "report/finding.h"

namespace replay::report {

/// Returns the HTML report for one or two seekable replays. `model` may be null; if it has a map,
/// the page shows it. However long the replays are, the page stays under 5 MB.
std::string pageFor(std::span<RecordReader* const> replays, const Finding& finding, Model* model,
                    const PlaybackOptions& options);

}  // namespace replay::report
