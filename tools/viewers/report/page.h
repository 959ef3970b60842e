#pragma once

#include "report/finding.h"

namespace replay::report {

/// The whole page for one or two replays, which must be able to seek. `model` may be null; a colony
/// gets a map. However long the replays are, the page stays under 5 MB.
std::string pageFor(std::span<RecordReader* const> replays, const Finding& finding, Model* model,
                    const PlaybackOptions& options);

}  // namespace replay::report
