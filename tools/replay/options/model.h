#pragma once

#include "cli/arguments.h"
#include "cli/context.h"
#include "hosts/model_finder.h"
#include "replay/playback.h"

namespace replay::cli {

/// Which game to run. A replay can choose among the built-in models only.
struct ModelOptions : ModelChoice {
  PlaybackOptions playback;
  bool isTimeoutGiven = false;

  void declare(Arguments& arguments);
  /// All but --force-model, for a subcommand that reads no replay.
  void declareGame(Arguments& arguments);
  /// --config, for a subcommand that plays a replay under another one.
  void declareConfig(Arguments& arguments);

  [[nodiscard]] ModelFinder finder(const Context& context) const;
  /// The finder, for a new game. Throws Error if a ROM is given with no emulator.
  [[nodiscard]] ModelFinder finderForNewGame(const Context& context) const;
};

}  // namespace replay::cli
