#include "jobs/worker_pool.h"

#include <fmt/format.h>

#include <thread>

#include "core/failure_text.h"
#include "hosts/process_model.h"
#include "jobs/messages.h"

namespace replay {
namespace {

using namespace std::chrono_literals;

constexpr auto watchInterval = 20ms;
constexpr auto gatherInterval = 5ms;
constexpr std::size_t mostWaitingResults = 4096;

double secondsIn(std::chrono::milliseconds time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace

WorkerPool::WorkerPool(const Job& job, Workers options)
    : job_(encodeMessage(job)),
      model_(job.model),
      keepsGames_(isCommand(job.model.name) || isCommand(job.otherBuild)),
      startsGameForEachItem_(job.isolatesItems()),
      options_(std::move(options)),
      seats_(std::clamp<std::size_t>(options_.count, 1, SharedState::mostWorkers)) {}

// Killing a worker kills the game that it keeps. An idle one is asked to end instead, so that the
// game can write its logs or its coverage data.
WorkerPool::~WorkerPool() {
  if (!keepsGames_) return;
  std::erase_if(seats_, [](const Seat& seat) { return seat.busy || !seat.worker; });
  for (const Seat& seat : seats_) seat.worker->channel.send({});
  for (const Seat& seat : seats_) os::Channel::waitForAny({&seat.worker->channel}, 2s);
}

bool WorkerPool::run(std::size_t count, const OnResult& onResult,
                     const std::function<JobItem(std::size_t)>& itemAt) {
  for (Seat& seat : seats_) seat.item.reset();
  results_.clear();
  shared_.nextItem = 0;
  const auto begin = [&](Seat& seat, std::size_t index) {
    assign(seat, index, itemAt ? itemAt(index) : JobItem{index});
  };
  for (std::size_t delivered = 0; delivered < count;) {
    const bool isTimeUp = options_.isTimeUp && options_.isTimeUp();
    isTimeUp_ = isTimeUp && options_.finishesItems;
    if (isTimeUp && !options_.finishesItems) {
      stopEarly(onResult);
      return false;
    }
    shared_.itemLimit = results_.size() < mostWaitingResults ? count : 0;
    for (Seat& seat : seats_) {
      if (const auto index = seat.busy ? std::nullopt : shared_.takeItem()) begin(seat, *index);
    }
    if (results_.contains(delivered)) {
      ++delivered;
      if (!deliverFirst(onResult)) return delivered == count;
    } else if (isAnyBusy()) {
      // Waking this process for every short item would slow the workers down.
      if (!itemAt && resultsComeQuickly_ && shared_.nextItem < count)
        std::this_thread::sleep_for(gatherInterval);
      collect();
    } else {
      begin(seats_.front(), delivered);  // A worker took it, and was killed before it could say so.
    }
  }
  noteSlowStarts(count);
  return true;
}

void WorkerPool::noteSlowStarts(std::size_t count) const {
  constexpr double leastSecondsWorthSaving = 0.2;
  if (!startsGameForEachItem_ || !options_.note || count <= seats_.size() ||
      startSeconds_ < std::max(seconds_ / 2, leastSecondsWorthSaving)) {
    return;
  }
  options_.note(fmt::format("{:.0f}% of the time went into starting the game for each replay; if a "
                            "new game resets all "
                            "of its state, ",
                            100 * startSeconds_ / seconds_) +
                Remedy::ReuseProcess);
}

void WorkerPool::stopEarly(const OnResult& onResult) {
  shared_.itemLimit = 0;
  // Note which call each worker is in. One that stays in it may be hanging, and is waited for.
  for (Seat& seat : seats_) {
    if (seat.busy) watch(seat);
  }
  isTimeUp_ = true;
  while (isAnyBusy()) collect();
  // A failure must not be lost just because an earlier item did not finish.
  while (!results_.empty() && deliverFirst(onResult)) {
  }
}

JobResult WorkerPool::runOne(const JobItem& item) {
  options_.finishesItems = true;
  JobResult only;
  const auto keep = [&](std::size_t /*index*/, JobResult& result) {
    only = std::move(result);
    return true;
  };
  run(1, keep, [&](std::size_t /*index*/) { return item; });
  return only;
}

bool WorkerPool::deliverFirst(const OnResult& onResult) {
  auto first = results_.extract(results_.begin());
  if (options_.note) std::ranges::for_each(first.mapped().notes, options_.note);
  return onResult(first.key(), first.mapped());
}

void WorkerPool::assign(Seat& seat, std::size_t index, const JobItem& item) {
  if (!seat.worker) {
    heartbeatOf(seat).call = heartbeatOf(seat).tickPlusOne = 0;
    seat.worker = std::make_unique<os::Worker>(memory_, &seat - seats_.data(), options_.quiet);
    seat.worker->channel.send(job_);
  }
  seat.busy = true;
  seat.item = index;
  seat.itemBegan = Clock::now();
  seat.worker->channel.send(encodeMessage(item));
}

void WorkerPool::collect() {
  std::vector<os::Channel*> channels;
  for (const Seat& seat : seats_) {
    if (seat.busy) channels.push_back(&seat.worker->channel);
  }
  const Clock::time_point start = Clock::now();
  os::Channel::waitForAny(channels, watchInterval);
  resultsComeQuickly_ = Clock::now() - start < gatherInterval;
  for (Seat& seat : seats_) {
    // The limit keeps a fast worker from holding up the others' results.
    for (int count = 0; count < 256 && seat.busy && seat.worker->channel.isReady(); ++count)
      receive(seat);
    if (seat.busy) watch(seat);
  }
}

void WorkerPool::receive(Seat& seat) {
  const std::optional<Buffer> message = seat.worker->channel.receive();
  if (!message && heartbeatOf(seat).call == 0) {
    throw Error(ErrorCode::Io,
                "a worker process " + seat.worker->howItEnded() +
                    " before it could begin; workers are this program started again, so let main() "
                    "call runCommandLine() before anything that cannot be done twice");
  }
  if (!message) {
    const Failure failure{Failure::Kind::WorkerEnded, {seat.worker->howItEnded()}};
    replaceWorker(seat, ErrorCode::Crashed, describe(failure), failure);
    return;
  }
  auto reply = decodeMessage<WorkerReply>(*message);
  if (!reply.isFinal) {
    seat.soFar = std::move(reply.result);
    return;
  }
  finish(seat, std::move(reply.result));
  seat.item = reply.nextItem;
  seat.itemBegan = Clock::now();
  seat.busy = reply.nextItem.has_value();
  if (reply.isLast) seat = {};
}

void WorkerPool::finish(Seat& seat, JobResult result) {
  seconds_ += result.seconds;
  startSeconds_ += result.startSeconds;
  if (seat.item) results_[*seat.item] = std::move(result);
  seat.soFar = {};
}

void WorkerPool::watch(Seat& seat) {
  const Clock::time_point now = Clock::now();
  // After a much longer gap the program was suspended, and its workers with it.
  const auto gap =
      std::min<Clock::duration>(now - std::exchange(seat.lastWatched, now), 2 * watchInterval);
  const std::uint64_t call = heartbeatOf(seat).call;
  const std::uint64_t lastCall = std::exchange(seat.lastCall, call);
  if (call != lastCall) {
    Clock::duration& longest =
        (lastCall & Heartbeat::Stepping) != 0 ? longestStep_ : longestOtherCall_;
    longest = std::max(longest, seat.silence);
  }
  const bool isSilent = call == lastCall && (call & Heartbeat::Running) != 0;
  seat.silence = isSilent ? seat.silence + gap : Clock::duration();
  // While results are unread, the worker is already on a later item than the seat's.
  if (seat.worker->channel.isReady()) return;

  const bool isStarting = (call & Heartbeat::Starting) != 0;
  const bool isLaunching = (call & Heartbeat::Launching) != 0;
  const auto timeout =
      isStarting ? startTimeoutFor(model_.timeout, model_.startTimeout) : model_.timeout;
  Clock::duration patience = (call & Heartbeat::Stepping) != 0
                                 ? std::max<Clock::duration>(3s, 3 * longestStep_)
                                 : std::max<Clock::duration>(10s, 3 * longestOtherCall_);
  if (isStarting) patience = std::max<Clock::duration>(patience, model_.startTimeout.value_or(0ms));
  if (timeout > 0ms && seat.silence >= timeout && (call & Heartbeat::TimesItself) == 0) {
    replaceWorker(
        seat, ErrorCode::Timeout,
        fmt::format("it made no progress for {} s; if it is only slow, ", secondsIn(timeout)) +
            (isStarting ? Remedy::RaiseStartTimeout : Remedy::RaiseTimeout));
  } else if (isTimeUp_ && seat.silence >= patience && !isLaunching) {
    replaceWorker(
        seat, ErrorCode::Timeout,
        fmt::format("it had made no progress for {} s when the search ended; if it is only slow, ",
                    std::chrono::floor<std::chrono::seconds>(seat.silence).count()) +
            Remedy::RaiseBudget);
  } else if (isTimeUp_ && !options_.finishesItems && (!isSilent || isLaunching)) {
    unfinishedItems += seat.item ? 1 : 0;
    seat = {};
  }
}

void WorkerPool::replaceWorker(Seat& seat, ErrorCode code, Message cause, Failure failure) {
  seat.worker.reset();
  seat.soFar.error = {{.code = code, .cause = std::move(cause), .failure = std::move(failure)},
                      heartbeatOf(seat).tick()};
  seat.soFar.seconds = std::chrono::duration<double>(Clock::now() - seat.itemBegan).count();
  finish(seat, std::move(seat.soFar));
  seat = {};
}

}  // namespace replay
