#include "jobs/checks.h"

#include "core/error_from.h"
#include "edit/filter_reader.h"
#include "replay/reader.h"
#include "verify/evidence.h"

namespace replay {
namespace {

/// If the worker died or had no model, this reads the replay for what the worker could not report.
CheckResult verdictOf(JobResult& result,
                      const std::function<std::unique_ptr<RecordReader>()>& open) {
  if (!result.error) return std::move(result.check);
  // A divergence that was reported before the crash comes first.
  CheckResult failure =
      result.check.isOk() ? resultOf(result.error->asError(), result.error->tick) : result.check;
  const auto damage = errorFrom([&] { failure = withEvidence(failure, *open()); });
  return damage ? CheckResult{Verdict::Corrupt, damage->what()} : failure;
}

/// Returns nothing if the replay cannot be split, or the model cannot load its keyframes.
std::optional<Verified> verifySegments(Job job, const Workers& workers, const ModelFinder& models) {
  // The keyframes hold states that another config would not have reached.
  if (job.playback.config) return std::nullopt;
  std::unique_ptr<RecordReader> reader = openInput(job, 0, models, workers.note);
  const os::SharedFile copy;
  bool isComplete = true;
  if (!reader->canSeek()) {
    job.inputs = {shareReplay(*reader, copy)};
    isComplete = reader->ending().complete;
    reader = openInput(job, 0, models);
  }
  job.task = Task::VerifySegment;
  job.segments = segmentsOf(*reader);
  if (job.segments.size() < 2) return std::nullopt;
  Verified whole;
  WorkerPool(job, workers).run(job.segments.size(), [&](std::size_t index, JobResult& result) {
    const Segment& segment = job.segments[index];
    const bool wasOk = whole.result.isOk();
    appendSegmentResult(whole.result,
                        verdictOf(result, [&] { return readSegment(*reader, segment); }));
    if (wasOk && isFailure(whole.result.verdict)) whole.fromKeyframe = segment.keyframe;
    return !isUnplayable(whole.result.verdict);
  });
  if (whole.result.verdict == Verdict::Incompatible) return std::nullopt;
  whole.result.ticks = reader->tickCount().value_or(0);
  whole.result.complete = whole.result.complete && isComplete;
  settleVerdict(whole.result);
  return whole;
}

}  // namespace

void verifyInWorkers(Job job, const Workers& workers, const ModelFinder& models, bool split,
                     const std::function<bool(std::size_t, Verified&)>& onResult) {
  job.task = Task::Verify;
  if (!split) {
    WorkerPool(job, workers).run(job.inputs.size(), [&](std::size_t index, JobResult& result) {
      Verified verified{verdictOf(result, [&] { return openInput(job, index, models); }),
                        std::nullopt, std::move(result.commandSchema)};
      return onResult(index, verified);
    });
    return;
  }
  const std::vector<JobInput> inputs = std::move(job.inputs);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    job.inputs = {inputs[index]};
    std::optional<Verified> verified;
    // If this fails, the straight run below meets the same trouble and reports it.
    errorFrom([&] { verified = verifySegments(job, workers, models); });
    if (!verified) {
      JobResult result = WorkerPool(job, workers).runOne();
      verified = {verdictOf(result, [&] { return openInput(job, 0, models); })};
    }
    if (!onResult(index, *verified)) return;
  }
}

SyncReport syncReportOf(const JobResult& result) {
  SyncReport report = result.sync.value_or(SyncReport());
  if (!result.error) return report;
  const std::int64_t ticks = report.result.ticks;
  report.result = result.outcome();
  report.result.ticks = ticks;
  return report;
}

Migration migrationOf(const JobResult& result) {
  Migration migration = result.migration.value_or(Migration());
  if (result.error) migration.blessing.refusal = result.outcome();
  return migration;
}

JobInput shareReplay(RecordReader& reader, const os::SharedFile& file) {
  Writer writer(os::SharedFile::write(file.path()), reader.header());
  copy(reader, writer);
  return {reader.name(), file.path()};
}

}  // namespace replay
