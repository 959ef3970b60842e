#pragma once

#include "container/recovery.h"
#include "convert/format.h"

namespace replay {

struct RecoverOptions {
  /// Where the intact ticks at the start go. Later intact runs become clips, named by clipPath().
  /// `-` is standard output, which can hold only one replay, so the clips are then dropped.
  std::string output;
  ReadOptions read;
  WriteOptions write;
};

/// Saves the intact parts of a replay in any format; `-` is standard input. Throws Error (Corrupt)
/// if no tick is intact.
Recovery recoverFile(const std::string& path, const RecoverOptions& options);

/// Names a clip: for example, `saved.from-300.rply` for the output `saved.rply`.
std::string clipPath(const std::string& output, Tick firstTick);

}  // namespace replay
