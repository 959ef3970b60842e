#pragma once

#include "container/scratch_bytes.h"
#include "core/json.h"

namespace replay {

/// Writes a byte patch between two JSON texts. It pairs members by name and list elements by `id`,
/// so a list that gains an element costs only that element. The two values are the texts, parsed.
void writeJsonPatch(Bytes before, const Json& valueBefore, Bytes after, const Json& valueAfter,
                    ScratchBytes& out);

}  // namespace replay
