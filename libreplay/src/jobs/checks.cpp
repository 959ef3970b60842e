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
  return damage ? CheckResult{Verdict::Corrupt, damage->message()} : failure;
}

Verified verifiedFrom(JobResult& result,
                      const std::function<std::unique_ptr<RecordReader>()>& open) {
  return {verdictOf(result, open), std::nullopt, std::move(result.commandSchema),
          std::move(result.outcomes), result.seconds};
}

/// Returns nothing if the replay cannot be split, or the model cannot load its keyframes.
std::optional<Verified> verifySegments(Job job, const Workers& workers, const ModelFinder& models) {
  // The keyframes hold states that another config would not have reached.
  if (job.playback.config) return std::nullopt;
  // An expectation or a quarantine is about the whole game, played from its start.
  if (!job.inputs.front().expectations.empty() || !job.inputs.front().excused.empty())
    return std::nullopt;
  const auto start = std::chrono::steady_clock::now();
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
  Outcomes& outcomes = whole.outcomes.emplace();
  WorkerPool(job, workers).run(job.segments.size(), [&](std::size_t index, JobResult& result) {
    const Segment& segment = job.segments[index];
    if (result.outcomes) {
      outcomes.rejectedNow += result.outcomes->rejectedNow;
      outcomes.rejectedWhenRecorded += result.outcomes->rejectedWhenRecorded;
    }
    const bool wasOk = whole.result.isOk();
    appendSegmentResult(whole.result,
                        verdictOf(result, [&] { return readSegment(*reader, segment); }));
    if (wasOk && isFailure(whole.result.verdict)) whole.fromKeyframe = segment.keyframe;
    return !isUnplayable(whole.result.verdict);
  });
  // What one segment could not check, the whole replay may.
  if (whole.result.verdict == Verdict::Incompatible || whole.result.verdict == Verdict::Unchecked)
    return std::nullopt;
  whole.result.ticks = reader->tickCount().value_or(0);
  whole.result.complete = whole.result.complete && isComplete;
  settleVerdict(whole.result);
  errorFrom([&] {
    if (const auto original = originalShareIn(skipToEnding(*reader)))
      outcomes.rejectedWhenRecorded = *original;
  });
  whole.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return whole;
}

}  // namespace

void verifyInWorkers(Job job, const Workers& workers, const ModelFinder& models, bool split,
                     const std::function<bool(std::size_t, Verified&)>& onResult) {
  job.task = Task::Verify;
  if (!split) {
    WorkerPool(job, workers).run(job.inputs.size(), [&](std::size_t index, JobResult& result) {
      Verified verified = verifiedFrom(result, [&] { return openInput(job, index, models); });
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
      verified = verifiedFrom(result, [&] { return openInput(job, 0, models); });
    }
    if (!onResult(index, *verified)) return;
  }
}

void requireTestableExpectations(Job job, Workers workers) {
  if (job.inputs.size() < 2 || job.output.isDryRun) return;
  std::erase_if(job.inputs, [](const JobInput& input) {
    return std::ranges::count(input.expectations, Expectation::Kind::State, &Expectation::kind) ==
           0;
  });
  job.bless.onlyTestsExpectations = true;
  job.otherBuild.clear();
  workers.note = nullptr;
  WorkerPool(job, workers).run(job.inputs.size(), [&](std::size_t index, const JobResult& result) {
    for (const Expectation& each : job.inputs[index].expectations) {
      if (result.error && result.error->problem.place == each.place)
        throw result.error->asError().in(job.inputs[index].name);
    }
    return true;
  });
}

void addEarlierRuns(Job& job, Workers workers) {
  if (job.inputs.size() <= workers.count || job.reusesProcess) return;
  Job plain = job;
  plain.task = Task::SyncTest;
  plain.sync.checks.clear();
  workers.quiet = true;
  workers.note = nullptr;
  WorkerPool(plain, workers)
      .run(job.inputs.size(), [&](std::size_t index, const JobResult& result) {
        if (result.sync) job.inputs[index].earlierRun = result.sync->plainRun;
        return true;
      });
  waitForNextSecond(std::chrono::system_clock::now());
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
