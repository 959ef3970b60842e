#pragma once

// Shrinks a failing replay in workers. The result does not depend on their number.

#include "ops/batch/batch.h"
#include "search/minimize.h"

namespace replay {

/// Plays candidates from the commands of the job's only input.
struct TrialTask {
  struct Item {
    Candidate candidate;
    TrialMode mode = TrialMode::FromStart;
  };
  using Result = CheckResult;
  /// A search confirms what it finds on a new process, so the others need not be new.
  static constexpr bool isolatesItems = false;

  std::string testCommand;  ///< If it is set, it judges in place of the model. See TestCommand.
  std::string testFormat;   ///< The format of the files that the test is given.
  std::string testFolder;

  void run(WorkerContext& worker, const Item& item, Result& result) const;
};

struct MinimizeRequest {
  std::string testCommand;  ///< See TrialTask.
  std::string testFormat = "rply";
  /// Is told the best candidate so far, and how many commands the replay has. May be empty.
  std::function<void(const Candidate& best, std::size_t commands, std::size_t trials)> progress;
};

struct Reproduction {
  Minimized search;
  /// Null if there was no failure to shrink. It has fresh hashes up to any crash. For a difference
  /// between builds they are the other build's, so the replay verifies once the difference is gone.
  std::unique_ptr<RecordReader> replay;
};

/// Shrinks the batch's first replay, which `reader` reads. Throws Error (BadInput) if that does not
/// fail in a way that a shorter replay could.
Reproduction minimizeReplay(const Batch& batch, RecordReader& reader,
                            const MinimizeRequest& request);

/// The same for a script. `job` names the model, unless a test command judges.
Reproduction minimizeScript(const Batch& batch, Job job, const Script& script,
                            const MinimizeRequest& request = {});

void listMembers(Members& members, const Minimized& minimized);

}  // namespace replay
