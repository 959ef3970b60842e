#pragma once

// Tells whether a second build fixes a failure. A fix changes the game, so the recorded hashes
// cannot judge it. It has to come to the failing tick in the same state, and then play all of the
// commands without failing.

#include "ops/batch/batch.h"
#include "ops/verify/report.h"

namespace replay {

/// What a worker does to play a failing replay on the second build, which is the job's model. The
/// job's other build is the one that fails.
struct FixTask {
  struct Item {
    std::size_t input = 0;
    std::optional<Tick> failingTick;
    bool needsRollbacks = false;
    bool isDivergence = false;
  };
  struct Result {
    /// How it plays all of the commands. Only after a divergence does the recording count.
    CheckResult run;
    /// How it differs from the failing build before the failing tick. Ok if it does not.
    CheckResult before;
    Versions versions;
  };
  static constexpr bool isolatesItems = true;

  void run(WorkerContext& worker, const Item& item, Result& result) const;
};

struct PlacedReport {
  std::size_t position = 0;  ///< The replay's, in the batch.
  VerifyReport report;
};

/// Gives a `fix` to each report that fails or records a crash. They were all played on `model`, and
/// the second build is the batch's other one.
void judgeFixes(const Batch& batch, const std::string& model, std::span<PlacedReport> reports);

}  // namespace replay
