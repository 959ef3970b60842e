#pragma once

#include <chrono>

#include "replay/model.h"

namespace replay {

struct ProcessKeeper;
struct ProcessMonitor;

struct ProcessOptions {
  std::string name;                ///< What messages call the game.
  std::vector<std::string> words;  ///< The program's path and its arguments.
  /// For each answer; zero for none.
  std::chrono::milliseconds timeout{};
  /// The program can start only one game, whose config it takes as one more argument.
  bool startsOnce = false;
  /// How many ticks a request may hold.
  std::size_t batch = 1024;
  /// If set, the game is served by this very program, started in that role: see os::Launch. It is
  /// then sent payloads and source ids exactly as a model in this process would get them.
  std::string role;
  std::function<bool()> shouldStop;  ///< Is asked once an answer has taken two seconds.
  /// In place of `words`. Such a game may also connect over a socket.
  std::optional<std::string> shellCommand;
  std::optional<std::chrono::milliseconds> startTimeout;  ///< See startTimeoutFor().
  /// If set, a model takes its process from there, and leaves it there when it ends.
  std::shared_ptr<ProcessKeeper> keeper;
  std::shared_ptr<ProcessMonitor> monitor;                       ///< May be null.
  std::vector<std::pair<std::string, std::string>> environment;  ///< See os::Launch.
};

/// How long a game may take to come up, and again to start a game; zero for no limit. Unless it is
/// `chosen`, that is a minute, or the `timeout` of any other call if that is longer.
std::chrono::milliseconds startTimeoutFor(std::chrono::milliseconds timeout,
                                          std::optional<std::chrono::milliseconds> chosen);

/// Runs a game in another process, over the line protocol. Throws Error (Io) if that does not get
/// as far as its greeting. The model throws Error (Crashed or Timeout) if it fails later, after
/// which start() or load() runs it anew.
std::unique_ptr<Model> createProcessModel(ProcessOptions options);

/// The model exec:COMMAND. The shell runs the command.
ModelFactory commandFactory(const std::string& command, ProcessOptions options);

}  // namespace replay
