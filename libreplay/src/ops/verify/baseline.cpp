#include "ops/verify/baseline.h"

#include "edit/filter_reader.h"
#include "ops/verify/task.h"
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
  const auto open = [&]() -> RecordReader& { return rewound(*replay); };
  // A game that leaks state from one run into the next can still pass `verify`. Only such a game
  // gets a process for each run, since that is several times as slow.
  const auto isDoubtful = [&](const CheckResult& first) {
    return first.verdict != Verdict::Timeout &&
           (first.divergence != Divergence::BetweenBuilds ||
            !recordedDifference(open(), *baseline.model.create(), playback).isOk());
  };
  result.builds =
      compareBuildsWithRetry(open, worker.buildFor(*replay), baseline, playback, isDoubtful);
}

}  // namespace replay
