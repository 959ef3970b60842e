#pragma once

// Finds the places in a game's source where a replay goes wrong.

#include "blame/lead.h"
#include "ops/batch/batch.h"

namespace replay {

struct BlameRequest {
  std::string field;         ///< The field to explain. By default, those that differ first.
  std::optional<Tick> tick;  ///< The tick to look at. By default, the first that differs.
};

struct BlameResult {
  /// How the replay fails: between the builds if the job has two, and else against its recording.
  CheckResult check;
  Blame blame;
};

/// Each build plays in new processes of its own, so this can be called from any process. Throws
/// Error if the replay cannot be read or played.
BlameResult blameReplay(const Job& job, std::size_t index, const ModelFinder& models,
                        const BlameRequest& request);

/// It runs blameReplay() for each input, so that many can be explained at once.
struct BlameTask {
  using Result = BlameResult;
  static constexpr bool isolatesItems = false;

  BlameRequest request;

  void run(WorkerContext& worker, std::size_t index, Result& result) const;
};

void listMembers(Members& members, const BlameResult& result);

}  // namespace replay
