#pragma once

// The checks, run in workers. Each calls its `onResult` once for each input, in order.

#include "jobs/worker_pool.h"

namespace replay {

struct Verified {
  CheckResult result;
  /// The keyframe that the failing run started from, if it did not start from the start.
  std::optional<Tick> fromKeyframe;
  std::optional<Schema> commandSchema;  ///< The model's, if the job wants it and a worker got it.
  std::optional<Outcomes> outcomes;
  double seconds = 0;
};

/// `split` takes the inputs in turn, and verifies the segments of each in parallel. `onResult`
/// returns whether to go on.
void verifyInWorkers(Job job, const Workers& workers, const ModelFinder& models, bool split,
                     const std::function<bool(std::size_t index, Verified& verified)>& onResult);

/// Before a job that rewrites several replays: plays those with an expectation on the state, and
/// throws Error (BadInput) if one cannot be tested. So a typing mistake changes no file.
void requireTestableExpectations(Job job, Workers workers);

/// Before a synctest of many replays: plays each once, and waits for the next second. Then only a
/// replay that has gone differently since needs a wait of its own.
void addEarlierRuns(Job& job, Workers workers);

/// These give a crash or a hang as a verdict, and throw any other error of the worker's.
SyncReport syncReportOf(const JobResult& result);
Migration migrationOf(const JobResult& result);

/// Copies the rest of `reader` to `file` as a .rply, which a worker can open as the input returned.
JobInput shareReplay(RecordReader& reader, const os::SharedFile& file);

}  // namespace replay
