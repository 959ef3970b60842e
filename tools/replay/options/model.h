#pragma once

#include <chrono>

#include "cli/arguments.h"
#include "cli/context.h"
#include "replay/playback.h"

namespace replay::cli {

/// Which game to run. A replay can choose among the built-in models only.
struct ModelOptions {
  std::string name;
  std::string content;  ///< The ROM of a libretro core.
  /// How long a model in another process may take over one call; zero for no limit.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  PlaybackOptions playback;
  /// A plug-in runs in a process of its own, where it cannot hang, end or print into this one.
  /// Not so where this process is itself a worker or a host, and watched by another.
  bool isolatesPlugins = true;

  void declare(Arguments& arguments);
  /// --config, for a subcommand that plays a replay under another one.
  void declareConfig(Arguments& arguments);

  /// What `given` stands for as the value of --model. Throws Error.
  [[nodiscard]] ModelFactory named(const Context& context, const std::string& given) const;
  /// The one that was asked for, else the built-in one that the replay names, else nothing.
  [[nodiscard]] std::optional<ModelFactory> find(const Context& context,
                                                 const Header& header) const;
  /// find(), but it throws Error (Incompatible) for nothing.
  [[nodiscard]] ModelFactory require(const Context& context, const RecordReader& replay) const;
  /// For a new game: the one that was asked for, else the first built-in one.
  [[nodiscard]] ModelFactory chosenOrDefault(const Context& context) const;
};

/// JSON comes back compact, so that how a file was saved makes no difference; other text as it is.
std::string tidyConfig(std::string text);

}  // namespace replay::cli
