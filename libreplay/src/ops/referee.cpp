#include "ops/referee.h"

#include "convert/formats.h"
#include "edit/state_at.h"
#include "ops/batch/path_queue.h"
#include "verify/final_values.h"
#include "verify/submission.h"

namespace replay {
namespace {

/// A worker that was ended has given only the versions and the seed.
void settleRuling(Ruling& ruling, const JobError& error) {
  const CheckResult result = resultOf(error.asError(), error.tick);
  const bool isOverLimit = error.problem.code == ErrorCode::Limit;
  ruling.verdict = isFailure(result.verdict) || isOverLimit ? result.verdict : Verdict::Unchecked;
  if (isOverLimit) ruling.refused = "memory";
  ruling.cause = result.cause;
  ruling.failingTick = error.tick;
  ruling.failure = result.failure;
}

}  // namespace

void RefereeTask::run(WorkerContext& worker, const JobInput& input, Ruling& ruling) const {
  // The game comes first, so that a fault of the server's is never taken for the player's.
  const auto model = worker.buildOf(worker.models.chosenOrDefault()).model.create();
  ruling.modelVersion = model->info().version;
  Job job = worker.job;
  job.inputs = {input};
  // To a queue, "-" is a file like any other.
  if (input.name == "-") job.inputs.front().name = "./-";
  std::unique_ptr<RecordReader> reader;
  if (const auto error = errorFrom([&] { reader = openInput(job, 0, worker.models); })) {
    ruling.verdict = error->code() == ErrorCode::Io ? Verdict::Unchecked : Verdict::Corrupt;
    ruling.cause = error->message();
    return;
  }
  ruling.seed = options.seed.value_or(reader->header().seed);
  ruling.recordedVersion = excerptOf(reader->header().model.version);
  worker.reportProgress();
  ruling = referee(*reader, *model, options);
}

void startFromEndOf(RecordReader& replay, RefereeOptions& options) {
  const Header& header = replay.header();
  options.firstTick = header.firstTick + replay.tickCount().value_or(0);
  // A saved game has no ticks.
  options.startState = options.firstTick == header.firstTick
                           ? header.startState
                           : storedState(replay, options.firstTick - 1).value_or(State()).save;
  if (!options.startState) {
    throw Error(ErrorCode::BadInput, replay.name(),
                "it does not end with a save; make a saved game with `replay state`");
  }
  options.seed = header.seed;
  options.config = header.config;
}

void refereeReplays(const Batch& batch, const RefereeRequest& request,
                    const std::function<bool(const RefereeReport&)>& onReport) {
  Job job = batch.job;
  std::deque<JobInput> given(job.inputs.begin(), job.inputs.end());
  job.inputs.clear();
  std::optional<PathQueue> list;
  if (!request.listFile.empty()) list.emplace(request.listFile);
  std::deque<std::string> begun;
  const auto nextInput = [&](bool waits) -> std::optional<JobInput> {
    if (given.empty() && list) {
      if (auto path = waits ? list->next() : list->next({})) given.push_back({std::move(*path)});
    }
    if (given.empty()) return std::nullopt;
    JobInput input = std::move(given.front());
    given.pop_front();
    begun.push_back(input.name);
    return input;
  };
  const auto deliver = [&](std::size_t /*index*/, JobResult<Ruling>& found) {
    RefereeReport report{std::move(begun.front()), std::move(found.value), found.seconds};
    begun.pop_front();
    if (found.error) settleRuling(report.ruling, *found.error);
    return onReport(report);
  };
  Workers workers = batch.workers;
  workers.itemTime = request.maxTime;
  workers.itemMemory = request.maxMebibytes << 20;
  WorkerPool<RefereeTask>(job, {request.options}, workers).serve(nextInput, deliver);
}

void listMembers(Members& members, const RefereeReport& report) {
  const Ruling& ruling = report.ruling;
  members.add("file", report.file).add("verdict", ruling.verdict);
  members.addIfSet("refused", ruling.refused).addIfSet("cause", ruling.cause);
  members.add("failingTick", ruling.failingTick);
  listValues(members, ruling.values);
  members.add("ticks", ruling.ticks).add("commands", ruling.commands);
  members.add("rejected", ruling.rejected).add("seed", ruling.seed);
  members.add("recordedVersion", ruling.recordedVersion).add("modelVersion", ruling.modelVersion);
  members.addIfSet("stack", ruling.failure.stack).add("seconds", report.seconds);
}

}  // namespace replay
