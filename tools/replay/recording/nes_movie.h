#pragma once

#include <memory>

#include "cli/console.h"
#include "replay/stream.h"

namespace replay::cli {

/// If `script` is an FCEUX movie and `model` an emulator, the movie as that emulator's commands;
/// otherwise `script` itself. Throws Error for what the emulator cannot play, and for another ROM
/// than the movie's unless `romPath` is empty.
std::unique_ptr<RecordReader> fitMovie(std::unique_ptr<RecordReader> script, const ModelInfo& model,
                                       const std::string& romPath, Console& console);

}  // namespace replay::cli
