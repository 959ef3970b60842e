#include "ops/referee.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "convert/formats.h"
#include "edit/state_at.h"
#include "ops/batch/path_queue.h"
#include "sim/model_wrapper.h"
#include "verify/final_values.h"
#include "verify/result.h"
#include "verify/submission.h"

namespace replay {
namespace {

/// While the worker handles what the player has sent, its ruling so far has this verdict.
constexpr Verdict playersTurn = Verdict::Incomplete;

/// Tells the pool when the game starts and loads. Those calls are given nothing of the player's.
class ServersGame final : public ModelWrapper {
 public:
  ServersGame(Model& model, std::function<void(Verdict)> report)
      : ModelWrapper(model), report_(std::move(report)) {}

  void start(std::uint64_t seed, std::string_view config) override {
    report_(Verdict::Unchecked);
    model_.start(seed, config);
    report_(playersTurn);
  }
  bool load(Bytes save) override {
    report_(Verdict::Unchecked);
    const bool isLoaded = model_.load(save);
    report_(playersTurn);
    return isLoaded;
  }
  [[nodiscard]] std::size_t lookahead() const override { return model_.lookahead(); }
  void expect(std::span<const StepInput> steps) override { model_.expect(steps); }

 private:
  std::function<void(Verdict)> report_;
};

/// Hands reports on from a thread of its own. Whoever takes them may be slow, and the workers have
/// to be watched meanwhile.
class Outbox {
 public:
  explicit Outbox(std::function<bool(const RefereeReport&)> send)
      : send_(std::move(send)), thread_([this] { sendAll(); }) {}
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox() {
    add(std::nullopt);
    thread_.join();
  }

  /// Returns whether more are wanted. Nothing stands for the end.
  bool add(std::optional<RefereeReport> report) {
    const std::lock_guard lock(mutex_);
    reports_.push_back(std::move(report));
    changed_.notify_all();
    return goesOn_;
  }

  bool hasRoom() {
    constexpr std::size_t mostWaiting = 64;
    const std::lock_guard lock(mutex_);
    return goesOn_ && reports_.size() < mostWaiting;
  }

  /// Waits until all are sent, and returns whether more are wanted. Throws what sending threw.
  bool drain() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return reports_.empty() || !goesOn_; });
    if (error_) throw Error(*error_);
    return goesOn_;
  }

 private:
  void sendAll() {
    std::unique_lock lock(mutex_);
    while (goesOn_) {
      changed_.wait(lock, [&] { return !reports_.empty(); });
      const std::optional<RefereeReport> report = std::move(reports_.front());
      if (!report) return;
      lock.unlock();
      bool goesOn = false;
      std::optional<Error> error = errorFrom([&] { goesOn = send_(*report); });
      lock.lock();
      reports_.pop_front();
      goesOn_ = goesOn;
      error_ = std::move(error);
      changed_.notify_all();
    }
  }

  std::function<bool(const RefereeReport&)> send_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::optional<RefereeReport>> reports_;
  bool goesOn_ = true;
  std::optional<Error> error_;
  std::thread thread_;
};

/// A worker that was ended has given only the versions, the seed, and whose turn it was.
void settleRuling(Ruling& ruling, const JobError& error, Tick firstTick) {
  const CheckResult result = resultOf(error.asError(), error.tick);
  const bool isOverLimit = error.problem.code == ErrorCode::Limit;
  const bool isPlayers =
      ruling.verdict == playersTurn && (isFailure(result.verdict) || isOverLimit);
  ruling.verdict = isPlayers ? result.verdict : Verdict::Unchecked;
  if (isPlayers && isOverLimit) ruling.refused = "memory";
  ruling.cause = result.cause;
  ruling.failingTick = error.tick;
  ruling.ticks = error.tick.value_or(firstTick) - firstTick;
  ruling.failure = result.failure;
}

}  // namespace

void RefereeTask::run(WorkerContext& worker, const JobInput& input, Ruling& ruling) const {
  // The game comes first, so that a fault of the server's is never taken for the player's.
  const auto model = worker.buildOf(worker.models.chosenOrDefault()).model.create();
  ruling.modelVersion = model->info().version;
  const auto report = [&](Verdict soFar) {
    ruling.verdict = soFar;
    worker.reportProgress();
  };
  report(playersTurn);
  Job job = worker.job;
  job.inputs = {input};
  // To a queue, "-" is a file like any other.
  if (input.name == "-") job.inputs.front().name = "./-";
  std::unique_ptr<RecordReader> reader;
  if (const auto error = errorFrom([&] { reader = openInput(job, 0, worker.models); })) {
    ruling.verdict = verdictOfUnreadable(*error);
    ruling.cause = error->message();
    return;
  }
  ruling.seed = options.seed.value_or(reader->header().seed);
  ruling.recordedVersion = excerptOf(reader->header().model.version);
  ServersGame game(*model, report);
  ruling = referee(*reader, game, options);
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
  Outbox outbox(onReport);
  const auto nextInput = [&](bool waits) -> std::optional<JobInput> {
    if (!(waits ? outbox.drain() : outbox.hasRoom())) return std::nullopt;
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
    if (found.error) settleRuling(report.ruling, *found.error, request.options.firstTick);
    return outbox.add(std::move(report));
  };
  Workers workers = batch.workers;
  // A stranger could make the game print what looks like an answer, or fill a pipe or a disk.
  workers.quiet = true;
  workers.itemTime = request.maxTime;
  workers.itemMemory = request.maxMebibytes << 20;
  WorkerPool<RefereeTask>(job, {request.options}, workers).serve(nextInput, deliver);
  outbox.drain();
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
