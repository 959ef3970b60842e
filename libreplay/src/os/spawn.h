#pragma once

// Starts programs, and starts this program again in a role such as a worker.

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace replay::os {

/// A path by which this very program can be run again, even after its file was replaced.
constexpr const char* ownProgram = "/proc/self/exe";

struct Launch {
  /// The program's path and its arguments. They are not used if there is a role.
  std::vector<std::string> words;
  /// Runs this program again, with the command line and the folder that it was given, so that a
  /// main() which reads its own arguments takes the same path. The new process learns its role from
  /// takeRole().
  std::string role;
};

struct SpawnOptions {
  /// Each pair is a descriptor of this process, and the number that the child gets it under.
  std::vector<std::pair<int, int>> descriptors;
  std::optional<int> group;  ///< The process group to join; 0 makes a new one.
  /// The child starts with Ctrl-C and similar signals blocked, until it calls ignoreInterrupts().
  bool blocksInterrupts = false;
};

/// Returns the process id. Throws Error (Io).
int spawn(const Launch& launch, const SpawnOptions& options);

/// If standard input, output or error is closed, keeps its number from going to another file, which
/// a child process would then take for that stream.
void reserveStandardStreams();

/// The role that this process was started in, if any. Its own children do not inherit it.
std::optional<std::string> takeRole();

/// Leaves Ctrl-C, a closed terminal and SIGTERM for the parent process to handle.
void ignoreInterrupts();

}  // namespace replay::os
