#pragma once

// Finds the places in a game's source where a replay goes wrong.

#include "blame/lead.h"
#include "ops/batch/batch.h"
#include "verify/versions.h"

namespace replay {

struct BlameRequest {
  std::string field;         ///< The field to explain. By default, those that differ first.
  std::optional<Tick> tick;  ///< The tick to look at. By default, the first that differs.
};

struct BlameResult {
  /// How the replay fails: between the builds if the job has two, and else against its recording.
  CheckResult check;
  Blame blame;
  /// With any but None, the two builds are the game without these rollbacks and with them.
  Rollbacks rollbacks = Rollbacks::None;
  /// No other build explains the divergence, and mispredictions have shown that a load leaves state
  /// behind. That need not be its cause.
  bool loadLeavesState = false;
  Versions versions;
};

/// The other build is the batch's, or else its suite's baseline if that can be used. Each build
/// plays in new processes of its own. Throws Error if the replay cannot be read or played.
BlameResult blameFirstReplay(const Batch& batch, const BlameRequest& request);

/// It blames each input of a job, so that many can be explained at once.
struct BlameTask {
  using Result = BlameResult;
  static constexpr bool isolatesItems = false;

  BlameRequest request;

  void run(WorkerContext& worker, std::size_t index, Result& result) const;
};

void listMembers(Members& members, const BlameResult& result);

}  // namespace replay
