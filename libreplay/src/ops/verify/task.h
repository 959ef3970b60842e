#pragma once

#include "jobs/worker_context.h"
#include "verify/segments.h"

namespace replay {

/// What a worker does to verify one replay, or one segment of the job's only replay.
struct VerifyTask {
  struct Result {
    CheckResult check;
    std::optional<RunSummary> summary;    ///< It is set if the replay was played.
    std::optional<Schema> commandSchema;  ///< The model's, if it was asked for.
  };
  static constexpr bool isolatesItems = true;

  bool everyKeyframe = false;  ///< See VerifyOptions.
  bool wantsSchema = false;
  std::vector<Segment> segments;  ///< If there are any, these are the items.

  void run(WorkerContext& worker, std::size_t index, Result& result) const;
};

}  // namespace replay
