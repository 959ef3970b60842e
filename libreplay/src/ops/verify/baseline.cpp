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
  result.builds =
      compareBuilds(rewound(*replay), worker.buildFor(*replay).model, baseline, playback);
}

}  // namespace replay
