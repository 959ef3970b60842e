#pragma once

// A replay's bytes while they are being made: from a server, or from a growing file.

#include <functional>
#include <memory>

#include "replay/io.h"

namespace replay::spectate {

/// Asked before each read, and every few milliseconds while nothing comes. False ends the
/// input there, as if it were cut off.
using GoOn = std::function<bool()>;

/// Whether `path` is of the form tcp://HOST:PORT.
bool isServer(std::string_view path);
std::unique_ptr<Input> connectToServer(const std::string& url, GoOn goOn);

/// Whether `path` is a .rply file, or the start of one. A recorder that was started in the same
/// breath is given a moment to create it.
bool canFollow(const std::string& path);
/// Waits for more at the end of the file, unless its recorder has died.
std::unique_ptr<Input> followFile(const std::string& path, GoOn goOn);

/// Throws Error (Io) if a file that had `earlier` bytes has fewer now.
void requireGrowth(const std::string& name, std::uint64_t earlier, std::uint64_t now);

}  // namespace replay::spectate
