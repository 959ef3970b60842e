#pragma once

// Looks for failures by playing random games in workers. The result does not depend on their
// number.

#include "ops/minimize.h"
#include "search/random_game.h"

namespace replay {

/// Plays the random game whose number is the item's index. The job's inputs are its corpus.
struct RandomGameTask {
  struct Result {
    CheckResult failure;  ///< Its `ticks` are the game's.
    std::uint64_t commands = 0;
    std::uint64_t rejectedCommands = 0;
  };
  static constexpr bool isolatesItems = false;  ///< A failure is confirmed on a new process.

  /// Asks for a game's commands in place of its result.
  struct Copy {
    std::size_t game = 0;
    Tick lastTick;  ///< Its commands are kept, but not played.
    std::string sharedFile;
  };

  GamePlan plan;
  std::optional<Copy> copy;

  void run(WorkerContext& worker, std::size_t index, Result& result) const;
};

struct ExploreRequest {
  GamePlan plan;
  std::size_t games = 0;
  /// Is given each failure with a new signature, shrunk, and returns whether to go on. The replay
  /// is null if the commands alone do not repeat the failure.
  std::function<bool(std::size_t game, Reproduction& failure)> onFailure;
  std::function<void(std::size_t games)> onProgress;
};

struct Exploration {
  std::size_t games = 0;
  std::size_t failingGames = 0;
  std::size_t failures = 0;  ///< This counts the games that fail in the same way as one.
  // These three leave out the games that ended their process.
  std::uint64_t ticks = 0;
  std::uint64_t commands = 0;
  std::uint64_t rejectedCommands = 0;
  std::size_t unfinishedGames = 0;  ///< Not counted in `games`: the time was up while they ran.
};

/// The games are mutated from the batch's replays, if it has any. Throws Error.
Exploration explore(Batch& batch, const ExploreRequest& request);

void listMembers(Members& members, const Exploration& exploration);

}  // namespace replay
