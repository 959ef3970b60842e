#pragma once

// Reads a replay that is still being recorded, from a server or from a growing file.

#include <functional>
#include <memory>

#include "replay/io.h"

namespace replay::spectate {

/// Called before each read, and repeatedly while waiting for data. Returning false ends the input,
/// as if it were cut off.
using GoOn = std::function<bool()>;

/// Whether `path` is of the form tcp://HOST:PORT/TOKEN.
bool isServer(std::string_view path);
std::unique_ptr<Input> connectToServer(const std::string& url, GoOn goOn);

/// Whether `path` is a .rply file, or the start of one. Waits up to a second for the file to
/// appear, in case its recorder has only just been started.
bool canFollow(const std::string& path);

/// Throws Error (Io) if a file that had `earlier` bytes has fewer now.
void requireGrowth(const std::string& name, std::uint64_t earlier, std::uint64_t now);

}  // namespace replay::spectate
