#pragma once

// Looks for failures by playing random games.

#include "check/minimize.h"
#include "check/random_game.h"

namespace replay {

struct ExploreOptions {
  GamePlan plan;
  std::optional<ModelFactory> against;  ///< See TrialModels.
  std::uint64_t seed = 0;
  std::size_t games = 1000;
  BatchOptions batch;
  std::function<void(std::size_t games)> progress;
};

struct Exploration {
  std::size_t games = 0;
  std::size_t failingGames = 0;
  std::uint64_t ticks = 0;  ///< These two are of the games that did not crash.
  std::uint64_t commands = 0;
};

/// `onFailure` gets each failure of a new signature, shrunk, and says whether to go on. Its replay
/// is null if the commands alone do not repeat it. The same options find the same failures,
/// whatever the number of jobs. Throws Error.
Exploration explore(const ExploreOptions& options,
                    const std::function<bool(std::size_t game, Minimized& failure)>& onFailure);

}  // namespace replay
