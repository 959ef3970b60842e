#pragma once

#include "ops/batch/batch.h"
#include "verify/synctest.h"

namespace replay {

struct SyncTestTask {
  using Result = SyncReport;
  static constexpr bool isolatesItems = true;

  SyncOptions options;
  std::map<std::size_t, std::uint64_t> earlierRuns;  ///< By input. See SyncOptions::earlierRun.

  void run(WorkerContext& worker, std::size_t index, Result& result) const;
};

/// Runs syncTest() on each replay in a worker. A crash or a hang is a verdict. It is an error if a
/// replay or its model allows none of the checks.
void syncTestReplays(const Batch& batch, const SyncOptions& options,
                     const BatchListener<SyncReport>& listener);

void listMembers(Members& members, const WrongPlay& play);
void listMembers(Members& members, const SyncReport& report);

}  // namespace replay
