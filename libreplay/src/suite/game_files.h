#pragma once

// Which files a game reads as it starts. Only that shows whose code a command really runs.

#include <vector>

#include "hosts/model_finder.h"

namespace replay {

/// With this first argument, the program has to call logFilesOf() with the other two.
constexpr const char* fileLogFlag = "--internal-file-log";
void logFilesOf(const std::string& command, const std::string& logPath);

/// Starts the game `choice`, which is a command or a plug-in, and plays one tick.
struct GameFiles {
  explicit GameFiles(ModelChoice choice);

  /// The real paths of what it ran or read. There are none if this system cannot tell.
  std::vector<std::string> paths;
  bool hasAnswered = false;
};

}  // namespace replay
