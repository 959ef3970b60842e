#pragma once

// One seeded game of `explore`.

#include <functional>

#include "search/script.h"
#include "verify/result.h"

namespace replay {

struct GamePlan {
  std::uint64_t seed = 0;     ///< Chooses the series of games.
  std::int64_t ticks = 1000;  ///< Of a new game; a mutated replay keeps its length.
  std::vector<std::string> sources = {"p1", "p2"};
};

/// The replays that random games are derived from.
struct Corpus {
  std::size_t size = 0;
  std::function<std::unique_ptr<RecordReader>(std::size_t index)> open;
};

struct PlayedGame {
  Script script;
  CheckResult failure;  ///< At the script's last tick. Ok if there was none.
  std::uint64_t rejectedCommands = 0;
};

/// Plays the game of that number in the series: a mutated replay of the corpus, or a new game with
/// random commands and perhaps the model's AIs. The commands of `stopAt` end the script and are not
/// played, which is how to get the script of a game that crashes. Throws Error if it cannot start.
PlayedGame playRandomGame(const GamePlan& plan, std::size_t number, const Corpus& corpus,
                          Model& model, const PlaybackOptions& options, Tick stopAt = never);

}  // namespace replay
