#pragma once

// `minimize` and `explore`, with their games played in workers. Their results do not depend on the
// number of workers. Both throw Error.

#include "jobs/worker_pool.h"
#include "search/minimize.h"

namespace replay {

struct Reproduction {
  Minimized search;
  /// Null if there was no failure to shrink. It has fresh hashes up to any crash. For a difference
  /// between builds they are the other build's, so the replay verifies once the difference is gone.
  std::unique_ptr<RecordReader> replay;
};

/// The job names the model, and any other build or test command. With a test command the model's
/// name may be empty, and `output.format` is the format of the files that the test is given.
Reproduction minimizeInWorkers(const Script& script, Job job, const Workers& workers,
                               const ModelFinder& models, const MinimizeOptions& options = {});

struct Exploration {
  std::size_t games = 0;
  std::size_t failingGames = 0;
  std::size_t unfinishedGames = 0;  ///< Not counted in `games`: the time was up while they ran.
  // These leave out the games that ended their process.
  std::uint64_t ticks = 0;
  std::uint64_t commands = 0;
  std::uint64_t rejectedCommands = 0;
};

struct ExploreHooks {
  /// Is given each failure with a new signature, shrunk, and returns whether to go on. The replay
  /// is null if the commands alone do not repeat the failure.
  std::function<bool(std::size_t game, Reproduction& failure)> onFailure;
  std::function<void(std::size_t games)> onProgress;
};

/// Looks for failures by playing up to `games` random games. The job has to name its model.
Exploration exploreInWorkers(Job job, std::size_t games, Workers workers, const ModelFinder& models,
                             const ExploreHooks& hooks);

}  // namespace replay
