#include "ops/verify/fixes.h"

#include "edit/filter_reader.h"
#include "ops/verify/causes.h"
#include "replay/edit.h"
#include "verify/segments.h"
#include "verify/verifier.h"

namespace replay {
namespace {

Fix fixOf(const CheckResult& own, const JobResult<FixTask::Result>& found) {
  using enum Fix::Outcome;
  const CheckResult run =
      found.error ? resultOf(found.error->asError(), found.error->tick) : found.value.run;
  const CheckResult& before = found.value.before;
  const auto fix = [&](Fix::Outcome outcome, Message why) {
    return Fix{outcome, std::move(why), found.value.versions.model};
  };
  if (isUnplayable(run.verdict)) return fix(CannotTell, "it cannot play the replay: " + run.cause);
  // No build can repeat what chance has recorded, and two runs may agree by luck.
  if (own.divergence == Divergence::Nondeterministic &&
      (run.verdict == Verdict::Diverged || foundNoFault(run.verdict))) {
    return run.divergence == Divergence::Nondeterministic
               ? fix(StillFails, "it differs from itself too" + atTick(run.failingTick))
               : fix(CannotTell, "it was not seen to differ from itself, but that may be luck");
  }
  if (run.verdict == Verdict::Diverged) {
    return run.failingTick == own.failingTick
               ? fix(StillFails, headlineOf(run))
               : fix(CannotTell, "it differs from the recording too" + atTick(run.failingTick));
  }
  if (isFailure(run.verdict))
    return fix(failAlike(own, run) ? StillFails : FailsOtherwise, headlineOf(run));
  if (own.verdict == Verdict::Diverged) {
    return run.verdict == Verdict::Unchecked ? fix(CannotTell, headlineOf(run))
                                             : fix(Fixed, "it agrees with the recording");
  }
  if (before.verdict == Verdict::Diverged) {
    return fix(CannotTell, "it does not fail, but its game differs" + atTick(before.failingTick) +
                               ", before the failure, so it may only have missed the bug");
  }
  if (!before.isOk())
    return fix(CannotTell, "the builds cannot be compared: " + headlineOf(before));
  return fix(Fixed, "it comes to the failing tick in the same state, and plays all commands");
}

}  // namespace

void FixTask::run(WorkerContext& worker, const Item& item, Result& result) const {
  const auto replay = makeSeekable(worker.open(item.input));
  const Build second =
      notingVersion(worker.buildFor(*replay), result.versions, worker.reportProgress);
  PlaybackOptions playback = worker.job.playback;
  if (item.needsRollbacks) playback.rollbacks = Rollbacks::AsPlayed;
  const auto play = [&](const ModelFactory& game, bool ignoresRecording) {
    ExpectationWatcher watcher(worker.job.inputs.at(item.input).expectations, rewound(*replay));
    const auto stop = [](const CheckResult& /*soFar*/, Simulation& /*simulation*/) {
      return false;
    };
    CheckResult found = verifyOnce(
        *replay, *game.create(), {playback},
        {.ignoresRecording = ignoresRecording, .onDivergence = stop, .watcher = &watcher});
    if (!isUnplayable(found.verdict)) judgeExpectations(found, watcher.finish(*replay));
    return found;
  };
  const CheckResult recorded = result.run = play(second.model, false);
  if (item.isDivergence) {
    if (recorded.verdict == Verdict::Diverged)
      explainBySecondRun(result.run, rewound(*replay), *second.inNewProcess.create(), {playback});
    return;
  }
  if (recorded.verdict == Verdict::Diverged) result.run = play(second.inNewProcess, true);
  if (!foundNoFault(result.run.verdict) || item.failingTick <= replay->header().firstTick) return;
  const Tick last = item.failingTick.value_or(never) - 1;
  if (recorded.lastAgreeingTick >= last && recorded.failingTick.value_or(never) > last) return;
  if (recorded.verdict == Verdict::Diverged && recorded.failingTick.value_or(never) <= last) {
    result.before = recorded;
    return;
  }
  // The recording has no hash of the tick before the failure, so the failing build has to give it.
  const std::string& own = worker.job.otherBuild;
  const Build failing = worker.buildOf(worker.models.inNewProcess(own), true);
  result.before = compareBuilds(*readSegment(rewound(*replay), {.last = last}), second.inNewProcess,
                                failing, withoutRollbacks(playback));
}

void judgeFixes(const Batch& batch, const std::string& model, std::span<PlacedReport> reports) {
  // With no model named, a replay has chosen among the built-in ones.
  std::map<std::string, std::vector<PlacedReport*>> byModel;
  for (PlacedReport& each : reports) {
    VerifyReport& report = each.report;
    if (isFailure(report.result.verdict)) {
      byModel[model.empty() ? batch.models.require(*batch.open(each.position)).name : model]
          .push_back(&each);
    } else if (report.recordedCrash) {
      report.fix = {Fix::Outcome::CannotTell, "its own build has not reproduced the crash"};
    }
  }
  Job job = batch.job;
  job.model.name = job.otherBuild;
  for (const auto& entry : byModel) {
    const std::vector<PlacedReport*>& failing = entry.second;
    job.otherBuild = entry.first;
    job.inputs.clear();
    for (const PlacedReport* each : failing) job.inputs.push_back(batch.job.inputs[each->position]);
    inSlices(job, [&](const Job& slice, std::size_t first) {
      const auto take = [&](std::size_t index, const JobResult<FixTask::Result>& found) {
        VerifyReport& report = failing[first + index]->report;
        report.fix = fixOf(report.result, found);
        return true;
      };
      const auto itemAt = [&](std::size_t index) {
        const CheckResult& own = failing[first + index]->report.result;
        return FixTask::Item{index, own.failingTick,
                             own.discardedTick || own.divergence == Divergence::ByRollbacks,
                             own.verdict == Verdict::Diverged};
      };
      return WorkerPool(slice, FixTask(), {.count = batch.workers.count, .quiet = true})
          .run(slice.inputs.size(), take, itemAt);
    });
  }
}

}  // namespace replay
