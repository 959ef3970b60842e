#include "ops/verify/baseline.h"

#include "edit/filter_reader.h"
#include "replay/edit.h"
#include "verify/segments.h"
#include "verify/verifier.h"

namespace replay {

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): a pool calls it on a task.
void BaselineTask::run(WorkerContext& worker, const Item& item, Result& result) const {
  const auto whole = makeSeekable(worker.open(item.input));
  const auto replay = scratchCopyOf(*readSegment(*whole, {.last = item.failingTick}));
  const Build baseline = worker.otherBuild();
  const PlaybackOptions& playback = worker.job.playback;
  result.baseline = recordedDifference(*replay, *baseline.model.create(), playback);
  if (!result.baseline.isOk() || !item.wantsFields) return;
  const Build tested = worker.buildFor(*replay);
  result.builds = compareBuilds(rewound(*replay), tested.model, baseline, playback);
  // A game that leaks state from one run into the next can still pass `verify`. Only such a game
  // gets a process for each run, since that is several times as slow.
  if (result.builds.verdict == Verdict::Timeout ||
      (result.builds.divergence == Divergence::BetweenBuilds &&
       recordedDifference(rewound(*replay), *baseline.model.create(), playback).isOk()))
    return;
  result.builds = compareBuilds(rewound(*replay), tested.inNewProcess,
                                {baseline.inNewProcess, baseline.inNewProcess}, playback);
}

}  // namespace replay
