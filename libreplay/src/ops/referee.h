#pragma once

// Referees strangers' replays, each in a process of its own, with limits on its time and memory.

#include "ops/batch/batch.h"
#include "replay/referee.h"

namespace replay {

/// What a worker does with one submission.
struct RefereeTask {
  using Item = JobInput;
  using Result = Ruling;
  static constexpr bool isolatesItems = true;

  RefereeOptions options;

  void run(WorkerContext& worker, const JobInput& input, Ruling& ruling) const;
};

struct RefereeRequest {
  RefereeOptions options;
  std::chrono::milliseconds maxTime = std::chrono::seconds(60);  ///< Zero means no limit.
  std::uint64_t maxMebibytes = 1024;                             ///< Zero means no limit.
  /// Further paths, which are taken as they arrive. `-` is standard input. May be empty.
  std::string listFile;
};

struct RefereeReport {
  std::string file;
  /// A fault of the server's, such as a game that does not start, is Unchecked.
  Ruling ruling;
  double seconds = 0;
};

/// Makes `options` start where the saved game or the replay ends. Throws Error if it has no save.
void startFromEndOf(RecordReader& replay, RefereeOptions& options);

/// Referees the batch's replays and then those of the list, with the batch's model or else the
/// first built-in one. `onReport` is given each one's report in their order, and returns whether to
/// go on. It runs on another thread, so the limits hold while it waits. Nothing is kept of a replay
/// once it is reported.
void refereeReplays(const Batch& batch, const RefereeRequest& request,
                    const std::function<bool(const RefereeReport&)>& onReport);

void listMembers(Members& members, const RefereeReport& report);

}  // namespace replay
