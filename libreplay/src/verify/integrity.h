#pragma once

#include "replay/stream.h"

namespace replay {

/// Reads all of a replay, and with it every checksum. Also checks what reading alone does not: that
/// each payload fits its schema, even in a discarded play, that only the last ticks are predicted,
/// that the history leads to the keyframes, and that the index leads to the right ticks. Returns
/// the number of ticks. Throws Error for any fault; a cut-off tail is in the reader's ending().
std::int64_t checkIntegrity(RecordReader& reader);

}  // namespace replay
