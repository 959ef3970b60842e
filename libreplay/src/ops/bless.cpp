#include "ops/bless.h"

#include "edit/filter_reader.h"
#include "ops/in_place.h"
#include "ops/result_members.h"
#include "replay/edit.h"
#include "replay/reader.h"
#include "verify/verifier.h"

namespace replay {
namespace {

/// The first difference from the other build, if that is also the first from the recording.
CheckResult differenceFromOtherBuild(WorkerContext& worker, RecordReader& reader,
                                     const Build& build) {
  const Job& job = worker.job;
  if (job.otherBuild.empty()) return {};
  const CheckResult recorded = verifyOnce(rewound(reader), *worker.otherBuild().model.create(),
                                          {{.forceModel = job.playback.forceModel}});
  requirePlayable(recorded);
  if (foundNoFault(recorded.verdict))
    return compareBuilds(rewound(reader), build.model, worker.otherBuild(), job.playback);
  worker.note(reader.name() + ": " + Remedy::OtherBuild +
              " does not pass it either, so it cannot tell the exact cause");
  return {};
}

/// Plays the replays with an expectation on the state, so that a typing mistake changes no file.
void requireTestableExpectations(const Batch& batch, BlessTask task) {
  if (batch.files.size() < 2 || task.request.isDryRun) return;
  Job job = batch.job;
  std::erase_if(job.inputs, [](const JobInput& input) {
    return std::ranges::count(input.expectations, Expectation::Kind::State, &Expectation::kind) ==
           0;
  });
  job.otherBuild.clear();
  task.request.bless.onlyTestsExpectations = true;
  WorkerPool(job, task, {batch.workers.count})
      .run(job.inputs.size(), [&](std::size_t index, const JobResult<Migration>& result) {
        for (const Expectation& each : job.inputs[index].expectations) {
          if (result.error && result.error->problem.place == each.place)
            throw result.error->asError().in(job.inputs[index].name);
        }
        return true;
      });
}

}  // namespace

void BlessTask::run(WorkerContext& worker, std::size_t index, Result& result) const {
  const Job& job = worker.job;
  std::optional<InPlace> inPlace;
  if (sharedFile.empty())
    inPlace.emplace(job, index, os::stampOf(job.inputs.at(index).name), request.isDryRun);
  const auto reader = makeSeekable(worker.open(index));
  const Build build = worker.buildFor(*reader);
  const CheckResult builds = differenceFromOtherBuild(worker, *reader, build);
  BlessOptions options = request.bless;
  options.alwaysWrite = !inPlace;
  options.waitsForClock = options.waitsForClock && !worker.heartbeat.hasWaitedForClock;
  const auto write = [&](RecordReader& renewed) {
    if (inPlace) return inPlace->write(renewed, skipToEnding(*reader), request.compression);
    shareReplay(renewed, sharedFile);
  };
  const auto report = [&](const Blessing& soFar) {
    result = {soFar};
    worker.reportProgress();
  };
  const BlessHooks hooks{write, report, job.inputs.at(index).expectations};
  result = request.migrate ? migrate(*reader, build, job.playback, *request.migrate, options, hooks)
                           : Migration{bless(*reader, build, job.playback, options, hooks)};
  Blessing& blessing = result.blessing;
  blessing.written = blessing.written && !request.isDryRun;
  if (Changes& changes = blessing.changes; changes.any() && !builds.fields.listed.empty()) {
    changes.cause = shapeOfPath(builds.fields.listed.front().path);
    changes.causeIsExact = true;
    changes.fields = builds.fields;
    changes.fieldsTick = builds.fieldsTick;
  }
  if (blessing.changes.any() && blessing.refusal.isOk()) worker.heartbeat.hasWaitedForClock = true;
}

void blessReplays(const Batch& batch, const BlessRequest& request,
                  const std::function<void(RecordReader& renewed)>& writeCopy,
                  const BatchListener<Migration>& listener) {
  // A worker cannot write to standard output, so this process writes the copy.
  std::optional<os::SharedFile> copy;
  const BlessTask task{request, writeCopy ? copy.emplace().path() : ""};
  requireTestableExpectations(batch, task);
  WorkerPool(batch.job, task, batch.workers)
      .run(batch.files.size(), [&](std::size_t index, JobResult<Migration>& found) {
        batch.tell(listener, index, [&] {
          Blessing& blessing = found.value.blessing;
          if (found.error) blessing.refusal = found.error->asFailure();
          if (copy && blessing.written) {
            Reader renewed(os::SharedFile::read(copy->path(), batch.files[index].path));
            writeCopy(renewed);
          }
          return found.value;
        });
        return true;
      });
}

void listMembers(Members& members, const MarkerMove& move) {
  members.add("name", move.name).add("was", move.was).add("now", move.now);
}

void listMembers(Members& members, const Blessing& blessing) {
  const Changes& changes = blessing.changes;
  const CheckResult& refusal = blessing.refusal;
  members.add("changed", changes.any()).add("written", blessing.written);
  members.add("ticks", changes.ticks).add("firstChangedTick", changes.firstTick);
  members.add("firstDivergentTick", changes.firstDivergentTick);
  members.addIfSet("uncheckedChannels", refusal.uncheckedChannels);
  members.add("hashesChanged", changes.hashes).add("keyframesChanged", changes.keyframes);
  members.add("markersChanged", changes.markers).add("historyChanged", changes.history);
  members.add("nowRejected", changes.nowRejected).add("nowAccepted", changes.nowAccepted);
  members.add("fields", changes.fields.listed).add("fieldsTick", changes.fieldsTick);
  members.add("formChanged", changes.form);
  if (!changes.cause.empty())
    members.add("causeField", changes.cause).add("causeIsExact", changes.causeIsExact);
  members.add("markersMoved", changes.markerMoves).add("finalState", changes.finalState.listed);
  members.add("rejectedBefore", changes.rejectedBefore).add("rejectedNow", changes.rejectedNow);
  listExpectations(members, blessing.summary);
  members.add("refused", refusal.isOk() ? std::nullopt : std::optional(refusal));
}

void listMembers(Members& members, const Migration& migration) {
  members.add("converted", migration.converted).add("commands", migration.commands);
  members.add("droppedCommands", migration.droppedCommands).add("losses", migration.losses);
  members.include(migration.blessing);
}

}  // namespace replay
