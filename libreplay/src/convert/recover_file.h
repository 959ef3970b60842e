#pragma once

#include "container/recovery.h"
#include "convert/format.h"

namespace replay {

struct RecoverOptions {
  /// Gets the ticks from the start on, and each clip gets clipPath(). `-` is standard output, which
  /// holds one replay, so the clips are then dropped.
  std::string output;
  ReadOptions read;
  WriteOptions write;
};

/// Saves what is intact of a replay in any format; `-` is standard input. Throws Error (Corrupt) if
/// no tick is.
Recovery recoverFile(const std::string& path, const RecoverOptions& options);

/// Such as `saved.from-300.rply` for the output `saved.rply`.
std::string clipPath(const std::string& output, Tick firstTick);

}  // namespace replay
