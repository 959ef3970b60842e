#pragma once

// What to start, and what this program needs to know when it is started again in a role.

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace replay::os {

/// As the first of Launch::words, it stands for this very program, even after its file was
/// replaced.
constexpr const char* ownProgram = "/proc/self/exe";

/// Give one of `words`, `role` and `shellCommand`.
struct Launch {
  std::vector<std::string> words;  ///< The program's path and its arguments.
  /// Runs this program again, with the command line and the folder that it was given, so that a
  /// main() which reads its own arguments takes the same path. The new process learns its role from
  /// takeRole().
  std::string role;
  /// Run by /bin/sh or, on Windows, by cmd.exe.
  std::optional<std::string> shellCommand;
  /// Names and values. They are added to this process's environment, or replace what it has.
  std::vector<std::pair<std::string, std::string>> environment;
};

constexpr const char* roleVariable = "REPLAY_INTERNAL_ROLE";
/// The role that this process was started in, if any. Its own children do not inherit it.
std::optional<std::string> takeRole();

}  // namespace replay::os
