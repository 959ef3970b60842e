#pragma once

// Shrinks a failing replay to the fewest commands and ticks that fail the same way.

#include "check/test_command.h"
#include "check/trial.h"
#include "replay/reader.h"

namespace replay {

struct MinimizeOptions {
  /// May be missing only with a test, whose files then have no hashes.
  std::optional<TrialModels> models;
  /// Decides alone what fails: exit status 0 means that a candidate still does.
  std::optional<TestCommand> test;
  std::string testFormat = "rply";  ///< Of the files that the test is given.
  BatchOptions batch;               ///< `shouldStop` ends the search with the best so far.
  std::function<void(const Candidate& best, std::size_t trials)> progress;
};

struct Minimized {
  /// As confirmed from the start in a new process. Ok if the script does not fail.
  Finding finding;
  std::size_t commandsBefore = 0;
  std::int64_t ticksBefore = 0;
  std::size_t commands = 0;
  std::int64_t ticks = 0;
  std::size_t trials = 0;
  bool minimal = false;  ///< Otherwise the search was stopped.
  /// With fresh hashes up to any crash. For a difference between builds they are the other
  /// build's, so that the replay verifies once the difference is gone.
  std::unique_ptr<RecordReader> replay;
};

/// The result does not depend on the number of jobs. Throws Error: Diverged if the failure does
/// not repeat.
Minimized minimize(const Script& script, const MinimizeOptions& options);

}  // namespace replay
