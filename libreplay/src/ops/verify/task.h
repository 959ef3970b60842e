#pragma once

#include "jobs/worker_context.h"
#include "replay/crash.h"
#include "sim/engine.h"
#include "verify/final_values.h"
#include "verify/segments.h"
#include "verify/versions.h"

namespace replay {

/// What a worker does to verify one replay, or one segment of the job's only replay.
struct VerifyTask {
  struct Result {
    CheckResult check;
    std::optional<RunSummary> summary;    ///< It is set if the replay was played.
    std::optional<Schema> commandSchema;  ///< The model's, if it was asked for.
    Versions versions;
    Engines engines;
    std::optional<Crash> recordedCrash;
    std::optional<FinalValues> values;  ///< They are set if the last tick was played.
  };
  static constexpr bool isolatesItems = true;

  bool everyKeyframe = false;  ///< See VerifyOptions.
  bool wantsSchema = false;
  std::vector<std::string> printed;  ///< See VerifyRequest.
  std::vector<Segment> segments;     ///< If there are any, these are the items.

  void run(WorkerContext& worker, std::size_t index, Result& result) const;
};

/// compareBuilds(). A game whose start does not reset everything repeats itself only in a new
/// process. So if `isDoubtful` says so of the result, each run is repeated in a process of its own.
CheckResult compareBuildsWithRetry(const std::function<RecordReader&()>& open, const Build& tested,
                                   const Build& other, const PlaybackOptions& options,
                                   const std::function<bool(const CheckResult&)>& isDoubtful);

}  // namespace replay
