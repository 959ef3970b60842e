#pragma once

#include "cli/context.h"
#include "cli/recording/feed.h"

namespace replay::cli {

/// The loop of `record`. It borrows all that it is given.
struct Recording {
  const Header& header;
  Model& model;
  Recorder& recorder;
  std::vector<Feed*> feeds;
  bool realtime = false;
  std::string savesFolder;  ///< Empty to leave saved games in the game.

  /// Records up to, but not including, `end`, and finishes the replay. It stops early for Ctrl-C,
  /// and for a broken invariant, which is the result.
  std::optional<Error> run(Console& console, Tick end);
};

}  // namespace replay::cli
