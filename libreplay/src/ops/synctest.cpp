#include "ops/synctest.h"

#include "ops/result_members.h"
#include "replay/edit.h"

namespace replay {
namespace {

/// Plays each of many replays once, and waits for the next second. Then only a replay that has gone
/// differently since needs a wait of its own.
void addEarlierRuns(const Batch& batch, SyncTestTask& task) {
  if (batch.files.size() <= batch.workers.count || batch.job.reusesProcess) return;
  SyncTestTask plain = task;
  plain.options.checks.clear();
  WorkerPool(batch.job, plain, {.count = batch.workers.count, .quiet = true})
      .run(batch.files.size(), [&](std::size_t index, const JobResult<SyncReport>& result) {
        if (!result.error) task.earlierRuns[index] = result.value.plainRun;
        return true;
      });
  waitForNextSecond(std::chrono::system_clock::now());
}

/// A worker that has died or hung in the mispredict check could not say on which kind of command.
/// So that check is run again, with the game in a process of its own.
JobResult<SyncReport> lookCloser(const Batch& batch, std::size_t index, SyncTestTask task,
                                 const JobResult<SyncReport>& found) {
  if (!found.error || found.value.check != SyncCheck::Mispredict) return found;
  Job job = batch.job;
  job.inputs = {batch.job.inputs[index]};
  std::vector<SyncCheck>& checks = task.options.checks;
  checks.erase(checks.begin(), std::ranges::find(checks, SyncCheck::Mispredict));
  task.options.isolatesGame = true;
  task.earlierRuns.clear();
  JobResult<SyncReport> again = WorkerPool(job, task, {.count = 1, .quiet = true}).runOne();
  SyncReport& report = again.value;
  // A crash that does not repeat is a crash all the same.
  if (again.error || (report.result.isOk() && report.result.notes.empty())) return found;
  report.passed.insert(report.passed.begin(), found.value.passed.begin(), found.value.passed.end());
  report.loads += found.value.loads;
  report.loadsAfterRestart += found.value.loadsAfterRestart;
  return again;
}

SyncReport syncReportOf(const JobResult<SyncReport>& found) {
  SyncReport report = found.value;
  const std::int64_t ticks = report.result.ticks;
  if (found.error) report.result = found.error->asFailure();
  report.result.ticks = ticks;
  if (!report.result.isOk() || (!report.passed.empty() && ticks > 0)) return report;
  throw Error(ErrorCode::Unsupported,
              ticks == 0 ? "it has no ticks to test; record some"
                         : "the model cannot save and load exactly; choose another check");
}

}  // namespace

void SyncTestTask::run(WorkerContext& worker, std::size_t index, Result& result) const {
  const auto reader = makeSeekable(worker.open(index));
  SyncOptions own = options;
  if (earlierRuns.contains(index)) own.earlierRun = earlierRuns.at(index);
  // With a reused process, one wait stands for all, as one start does.
  if (worker.job.reusesProcess && worker.heartbeat.hasWaitedForClock.exchange(true))
    own.waitsForClock = false;
  result.versions.recorded = reader->header().model.version;
  const auto take = [&](SyncReport report) {
    report.versions = result.versions;
    result = std::move(report);
  };
  const Build build =
      notingVersion(worker.buildFor(*reader), result.versions, worker.reportProgress);
  take(syncTest(*reader, build, worker.job.playback, own, [&](const SyncReport& soFar) {
    take(soFar);
    worker.reportProgress();
  }));
  worker.noteIfProcessWasUsed(result.result);
}

void syncTestReplays(const Batch& batch, const SyncOptions& options,
                     const BatchListener<SyncReport>& listener) {
  SyncTestTask task{options};
  addEarlierRuns(batch, task);
  WorkerPool(batch.job, task, batch.workers)
      .run(batch.files.size(), [&](std::size_t index, const JobResult<SyncReport>& found) {
        batch.tell(listener, index,
                   [&] { return syncReportOf(lookCloser(batch, index, task, found)); });
        return true;
      });
}

void listMembers(Members& members, const WrongPlay& play) {
  members.add("tick", play.tick).add("before", play.before);
  const auto withRole = [&](WrongPlay::Role role) {
    std::vector<ShownCommand> commands;
    for (const WrongPlay::Entry& entry : play.commands)
      if (entry.role == role) commands.push_back(entry.command);
    return commands;
  };
  members.add("wrongCommands", withRole(WrongPlay::Role::Wrong));
  members.add("droppedCommands", withRole(WrongPlay::Role::Dropped));
  members.add("trueCommands", withRole(WrongPlay::Role::True));
}

void listMembers(Members& members, const SyncReport& report) {
  members.include(report.result).add("check", report.check).add("ticks", report.result.ticks);
  Versions versions = report.versions;
  members.include(versions);
  members.add("passed", report.passed).add("skipped", report.skipped);
  members.add("loads", report.loads).add("loadsAfterRestart", report.loadsAfterRestart);
  members.add("mispredictions", report.mispredictions);
  members.addIfSet("wrongPlays", report.wrongPlays);
  members.add("complete", report.result.complete).addIfSet("notes", report.result.notes);
}

}  // namespace replay
