#pragma once

// Plays FCEUX movies on libretro cores.

#include <functional>
#include <memory>

#include "replay/stream.h"

namespace replay::libretro {

/// Called with a warning when the game may come to differ from what FCEUX shows. Messages name the
/// movie.
using Warn = std::function<void(const std::string& message)>;

/// Whether `replay` is an FCEUX movie and `model` an emulator.
bool isNesMovieFor(const Header& replay, const ModelInfo& model);

/// Returns a reader that translates `movie` into commands for `model`. The config in its header
/// sets the emulator up as the movie asks: pads, region, RAM at power-on and save RAM. This
/// function and next() throw Error (Unsupported) for anything that a core cannot play. Unless
/// `romPath` is empty, it throws Error (Incompatible) if the movie names another ROM.
std::unique_ptr<RecordReader> playNesMovie(std::unique_ptr<RecordReader> movie,
                                           const ModelInfo& model, const std::string& romPath,
                                           Warn warn);

}  // namespace replay::libretro
