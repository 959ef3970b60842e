#pragma once

#include "cli/console.h"
#include "replay/stream.h"

namespace replay::cli {

/// Prints what a reviewer has to see of a replay, as lines that compare well: its set-up, commands,
/// rejections, markers and outcome. Of all its hashes only the last is shown.
void printForReview(Console& console, RecordReader& reader);

}  // namespace replay::cli
