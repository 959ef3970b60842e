#pragma once

#include "replay/writer.h"

namespace replay {

/// Copies a journal into a packed file with an index. Large keyframes are copied as they are
/// stored, since compressing them again would take far longer than all else.
void repack(std::unique_ptr<Input> journal, std::unique_ptr<Output> output, Compression compression,
            bool keepsRollbacks = true);

}  // namespace replay
