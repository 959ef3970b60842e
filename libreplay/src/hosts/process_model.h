#pragma once

#include <chrono>

#include "replay/model.h"

namespace replay {

struct ProcessOptions {
  std::string name;                ///< What messages call the game.
  std::vector<std::string> words;  ///< The program's path and its arguments.
  /// For each answer; zero for none.
  std::chrono::milliseconds timeout{};
  /// The program can start only one game, whose config it takes as one more argument.
  bool startsOnce = false;
  /// How many ticks a request may hold.
  std::size_t batch = 1024;
};

/// Runs a game in another process, over the line protocol. Throws Error (Io) if that does not get
/// as far as its greeting. The model throws Error (Crashed or Timeout) if it fails later, after
/// which start() or load() runs it anew.
std::unique_ptr<Model> createProcessModel(ProcessOptions options);

/// `--model exec:COMMAND`, which the shell runs.
ModelFactory commandFactory(const std::string& command, std::chrono::milliseconds timeout);

}  // namespace replay
