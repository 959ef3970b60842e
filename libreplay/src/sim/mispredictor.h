#pragma once

#include <memory>

#include "replay/playback.h"

namespace replay {

/// The rest of `reader`, with made-up rollbacks in place of its own. They depend only on the
/// commands, and on the depth and the guesses in `options`. The result borrows `reader`, reads it
/// some ticks ahead, and cannot seek.
std::unique_ptr<RecordReader> mispredicted(RecordReader& reader, const PlaybackOptions& options);

}  // namespace replay
