#pragma once

#include "cli/context.h"
#include "cli/recording/feed.h"
#include "cli/recording/saved_games.h"

namespace replay::cli {

/// The loop of `record`. It borrows all that it is given.
struct Recording {
  const Header& header;
  Model& model;
  Recorder& recorder;
  SavedGames& saves;
  std::vector<Feed*> feeds;
  bool realtime = false;

  /// Records up to, but not including, `end`, and finishes the replay. It stops early for Ctrl-C,
  /// and for a broken invariant, which is the result.
  std::optional<Error> run(Console& console, Tick end);
};

}  // namespace replay::cli
