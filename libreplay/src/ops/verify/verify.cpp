#include "ops/verify/verify.h"

#include <fmt/format.h>

#include "edit/filter_reader.h"
#include "ops/verify/causes.h"
#include "ops/verify/shards.h"
#include "ops/verify/task.h"
#include "verify/evidence.h"

namespace replay {
namespace {

using VerifyPool = WorkerPool<VerifyTask>;

/// If the worker died or had no model, this reads the replay for what the worker could not report.
CheckResult verdictOf(VerifyPool::Result& result,
                      const std::function<std::unique_ptr<RecordReader>()>& open) {
  CheckResult& check = result.value.check;
  if (!result.error) return std::move(check);
  // A divergence that was reported before the crash comes first.
  CheckResult failure =
      check.isOk() ? resultOf(result.error->asError(), result.error->tick) : check;
  const auto damage = errorFrom([&] { failure = withEvidence(failure, *open()); });
  return damage ? CheckResult{verdictOfUnreadable(*damage), damage->message()} : failure;
}

/// Returns nothing if the job's only replay cannot be split, or the model cannot load its
/// keyframes.
std::optional<VerifyReport> verifySegments(const Batch& batch, Job job, VerifyTask task) {
  // The keyframes hold states that another config would not have reached.
  if (job.playback.config) return std::nullopt;
  // An expectation or a quarantine is about the whole game, played from its start.
  if (!job.inputs.front().expectations.empty() || !job.inputs.front().excused.empty())
    return std::nullopt;
  const auto start = std::chrono::steady_clock::now();
  std::unique_ptr<RecordReader> reader = openInput(job, 0, batch.models, batch.workers.note);
  const os::SharedFile copy;
  bool isComplete = true;
  if (!reader->canSeek()) {
    job.inputs = {shareReplay(*reader, copy.path())};
    isComplete = reader->ending().complete;
    reader = openInput(job, 0, batch.models);
  }
  task.segments = segmentsOf(*reader);
  if (task.segments.size() < 2) return std::nullopt;
  VerifyReport whole;
  RunSummary& summary = whole.summary.emplace();
  const auto add = [&](std::size_t index, VerifyPool::Result& result) {
    const Segment& segment = task.segments[index];
    if (const std::optional<RunSummary>& part = result.value.summary) {
      summary.rejectedNow += part->rejectedNow;
      summary.rejectedWhenRecorded += part->rejectedWhenRecorded;
    }
    if (!whole.versions.model) whole.versions = result.value.versions;
    if (whole.engines.model.empty()) whole.engines = result.value.engines;
    const bool wasOk = whole.result.isOk();
    appendSegmentResult(whole.result,
                        verdictOf(result, [&] { return readSegment(*reader, segment); }));
    if (wasOk && isFailure(whole.result.verdict)) whole.fromKeyframe = segment.keyframe;
    return !isUnplayable(whole.result.verdict);
  };
  VerifyPool(job, task, batch.workers).run(task.segments.size(), add);
  // What one segment could not check, the whole replay may.
  if (whole.result.verdict == Verdict::Incompatible || whole.result.verdict == Verdict::Unchecked)
    return std::nullopt;
  whole.result.ticks = reader->tickCount().value_or(0);
  whole.result.complete = whole.result.complete && isComplete;
  settleVerdict(whole.result);
  errorFrom([&] {
    if (const auto original = originalShareIn(skipToEnding(*reader)))
      summary.rejectedWhenRecorded = *original;
    whole.recordedCrash = crashOf(reader->ending());
  });
  whole.seconds = secondsSince(start);
  return whole;
}

void applyQuarantine(const SuiteEntry& entry, VerifyReport& report) {
  CheckResult& result = report.result;
  if (result.isOk()) {
    report.quarantineReason = entry.quarantineReason;
  } else if (entry.excuses.contains(result.verdict)) {
    report.quarantineReason = entry.excuses.at(result.verdict);
  } else if (!entry.excuses.empty()) {
    result.notes.emplace_back(
        fmt::format("Its quarantine does not excuse the verdict \"{}\".", nameOf(result.verdict)));
  }
}

bool reproduces(const CheckResult& result, const Crash& crash) {
  if (!isFailure(result.verdict) || result.verdict == Verdict::Diverged) return false;
  return result.failingTick == crash.tick || (crash.tick && result.discardedTick == crash.tick);
}

/// Completes each result to a report, with what only the batch knows.
class Reporter {
 public:
  Reporter(const Batch& batch, const VerifyRequest& request) : batch_(batch), request_(request) {}

  [[nodiscard]] SuiteEntry quarantineOf(std::size_t position) const {
    if (!batch_.suite || request_.ignoresQuarantine) return {};
    return batch_.suite->entryOf(batch_.files[position].path);
  }

  VerifyReport reportOn(std::size_t position, VerifyPool::Result& found) {
    const auto open = [&] { return openInput(batch_.job, position, batch_.models); };
    VerifyReport report{.result = verdictOf(found, open),
                        .summary = std::move(found.value.summary),
                        .seconds = found.seconds,
                        .versions = std::move(found.value.versions),
                        .engines = std::move(found.value.engines),
                        .recordedCrash = std::move(found.value.recordedCrash)};
    if (!request_.printed.empty()) report.values = found.value.values.value_or(FinalValues()).json;
    const auto readOrigin = [&] {
      VerifyReport unplayed = unplayedReport("", *open());
      report.versions.recorded = std::move(unplayed.versions.recorded);
      report.recordedCrash = std::move(unplayed.recordedCrash);
    };
    // The worker could not tell, and any damage is the verdict already.
    if (found.error) errorFrom(readOrigin);
    complete(position, report, found.value.commandSchema);
    return report;
  }

  void complete(std::size_t position, VerifyReport& report, const std::optional<Schema>& schema) {
    report.file = batch_.files[position].path;
    if (report.result.verdict == Verdict::Corrupt) report.result.complete = false;
    report.symptom = symptomOf(report.result);
    if (report.recordedCrash && !isUnplayable(report.result.verdict))
      report.isReproduced = reproduces(report.result, *report.recordedCrash);
    if (report.recordedCrash && report.result.verdict == Verdict::Incomplete)
      report.result.cause = "all that it holds agrees, but a crash left it unfinished";
    // A file that cannot be read, or has no model, has that as its verdict.
    if (request_.countsKinds) errorFrom([&] { report.kinds = kindsIn(position, schema); });
    if (request_.shards > 0 || batch_.files.size() > 1)
      (request_.shards > 0 ? report.place : report.placeInRun) = {position, batch_.files.size()};
    applyQuarantine(quarantineOf(position), report);
  }

 private:
  Coverage kindsIn(std::size_t position, const std::optional<Schema>& known) {
    const auto reader = batch_.open(position);
    if (known) return coverageOf(*reader, *known);
    std::string name = request_.model.value_or(batch_.job.model.name);
    if (name.empty()) name = batch_.models.require(*reader).name;
    if (!schemas_.contains(name))
      schemas_.emplace(name, batch_.models.inNewProcess(name).create()->info().commandSchema);
    return coverageOf(*reader, schemas_[name]);
  }

  const Batch& batch_;
  VerifyRequest request_;
  std::map<std::string, Schema> schemas_;  // The command schema of each model, by its name.
};

}  // namespace

std::vector<std::size_t> replaysOfShard(const Batch& batch, const VerifyRequest& request) {
  std::vector<Workload> loads(batch.files.size());
  for (std::size_t index = 0; index < loads.size() && request.shards > 1; ++index)
    loads[index] = {batch.files[index].relative, workIn([&] { return batch.open(index); })};
  return shardOf(loads, request.shard, std::max<std::size_t>(request.shards, 1));
}

void verifyReplays(const Batch& batch, const std::vector<std::size_t>& positions,
                   const VerifyRequest& request,
                   const std::function<bool(VerifyReport&)>& onReport) {
  Reporter reporter(batch, request);
  const VerifyTask task{request.everyKeyframe, request.countsKinds, request.printed};
  Job job = batch.job;
  if (request.model) {
    job.model.name = *request.model;
    job.otherBuild.clear();
  }
  job.inputs.clear();
  for (const std::size_t position : positions) {
    JobInput& input = job.inputs.emplace_back(batch.job.inputs[position]);
    const SuiteEntry quarantine = reporter.quarantineOf(position);
    for (const auto& [verdict, reason] : quarantine.excuses) input.excused.push_back(verdict);
  }
  if (!request.splits) {
    inSlices(std::move(job), [&](const Job& slice, std::size_t first) {
      bool goesOn = true;
      const auto deliver = [&](std::size_t index, VerifyPool::Result& found) {
        VerifyReport report = reporter.reportOn(positions[first + index], found);
        goesOn = onReport(report);
        return goesOn;
      };
      VerifyPool(slice, task, batch.workers).run(slice.inputs.size(), deliver);
      return goesOn;
    });
    return;
  }
  const std::vector<JobInput> inputs = std::move(job.inputs);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    job.inputs = {inputs[index]};
    std::optional<VerifyReport> report;
    // If this fails, the straight run below meets the same trouble and reports it.
    errorFrom([&] { report = verifySegments(batch, job, {request.everyKeyframe}); });
    if (report) {
      reporter.complete(positions[index], *report, std::nullopt);
    } else {
      VerifyPool::Result found = VerifyPool(job, task, batch.workers).runOne();
      report = reporter.reportOn(positions[index], found);
    }
    if (!onReport(*report)) return;
  }
}

VerifyReport reportWithoutBuild(const Batch& batch, std::size_t position,
                                const VerifyRequest& request, const Error& trouble) {
  VerifyPool::Result found{.error = JobError{trouble.withCode(ErrorCode::Io).problem()}};
  VerifyRequest plain = request;
  plain.countsKinds = false;
  return Reporter(batch, plain).reportOn(position, found);
}

VerifyReport verifyFirstReplay(const Batch& batch) {
  VerifyPool::Result found = VerifyPool(batch.job, {}, batch.workers).runOne();
  return Reporter(batch, {.ignoresQuarantine = true}).reportOn(0, found);
}

}  // namespace replay
