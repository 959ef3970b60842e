#pragma once

#include <memory>

#include "cli/console.h"
#include "replay/stream.h"

namespace replay::cli {

/// An FCEUX movie as an emulator's commands, with warnings sent to `console`. Throws Error for what
/// the emulator cannot play, and for another ROM than the movie's unless `romPath` is empty.
std::unique_ptr<RecordReader> fitMovie(std::unique_ptr<RecordReader> movie, const ModelInfo& model,
                                       const std::string& romPath, Console& console);

}  // namespace replay::cli
