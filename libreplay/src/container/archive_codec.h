#pragma once

// The codec for collections that are kept for years: a chunk of another codec, coded with
// ArchiveModel in place of zstd. formats/codecs.md specifies it.

#include <optional>

#include "container/chunk_format.h"
#include "container/varint.h"

namespace replay {

/// `segments` cover `body`. Returns nothing if the result would be past the codec's limits.
std::optional<Buffer> archiveChunk(Bytes body, std::span<const chunk::Segment> segments);

/// The inverse, from after the codec's number to the end. Throws Error (Corrupt or Limit).
Buffer unarchiveChunk(ByteCursor& in);

}  // namespace replay
