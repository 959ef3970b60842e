#pragma once

// A patch between two Cap'n Proto messages that follows their structure, as formats/rply.md
// specifies it. The result has the same values as the new message, though perhaps another layout.

#include "container/scratch_bytes.h"
#include "core/type_table.h"

namespace replay {

/// Appends nothing if the two have equal values. `types` only helps to pair list elements by their
/// `id`. Throws Error (BadInput) if either is not a message of one segment.
void writeMessagePatch(Bytes before, Bytes after, const TypeTable& types, ScratchBytes& out);

/// Throws Error.
void applyMessagePatch(Bytes patch, Buffer& message);

}  // namespace replay
