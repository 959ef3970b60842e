#include "jobs/worker_pool.h"

#include <fmt/format.h>

#include <cstdio>
#include <thread>

#include "core/failure_text.h"
#include "hosts/game_stacks.h"
#include "hosts/process_model.h"
#include "os/stacks.h"

namespace replay {
namespace {

using namespace std::chrono_literals;

constexpr auto watchInterval = 20ms;
constexpr auto gatherInterval = 5ms;
// Waking for each line would slow a game that prints, and so would a pipe that is left to fill. So
// single lines are gathered for this long, and whole blocks are read at once.
constexpr auto outputInterval = 1ms;
constexpr std::size_t outputBlock = 2048;
constexpr std::size_t mostWaitingResults = 4096;

double secondsIn(std::chrono::milliseconds time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace

UntypedPool::UntypedPool(const Assignment& assignment, Workers options)
    : assignment_(encodeMessage(assignment)),
      model_(assignment.job.model),
      keepsGames_(isCommand(model_.name) || isCommand(assignment.job.otherBuild)),
      startsGameForEachItem_(assignment.isolatesItems),
      options_(std::move(options)),
      slots_(std::clamp<std::size_t>(options_.count, 1, SharedState::mostWorkers)) {}

// Killing a worker kills the game that it keeps. An idle one is asked to end instead, so that the
// game can write its logs or its coverage data.
UntypedPool::~UntypedPool() {
  if (!keepsGames_) return;
  std::erase_if(slots_, [](const WorkerSlot& slot) { return slot.busy || !slot.worker; });
  for (const WorkerSlot& slot : slots_) slot.worker->channel.send({});
  for (WorkerSlot& slot : slots_) {
    os::Channel::waitForAny({&slot.worker->channel}, 2s);
    readOutput(slot);
  }
}

bool UntypedPool::runEncoded(std::size_t count, const OnBytes& onResult,
                             const std::function<Buffer(std::size_t)>& itemAt) {
  for (WorkerSlot& slot : slots_) slot.item.reset();
  results_.clear();
  shared_.nextItem = 0;
  const auto begin = [&](WorkerSlot& slot, std::size_t index) {
    assign(slot, {index, itemAt ? itemAt(index) : Buffer(), count == 1});
  };
  for (std::size_t delivered = 0; delivered < count;) {
    const bool isTimeUp = options_.isTimeUp && options_.isTimeUp();
    isTimeUp_ = isTimeUp && options_.finishesItems;
    if (isTimeUp && !options_.finishesItems) {
      stopEarly(onResult);
      return false;
    }
    shared_.itemLimit = results_.size() < mostWaitingResults ? count : 0;
    for (WorkerSlot& slot : slots_) {
      if (const auto index = slot.busy ? std::nullopt : shared_.takeItem()) begin(slot, *index);
    }
    if (results_.contains(delivered)) {
      ++delivered;
      if (!deliverFirst(onResult)) return delivered == count;
    } else if (isAnyBusy()) {
      if (!itemAt && shared_.nextItem < count) letResultsGather();
      collect();
    } else {
      begin(slots_.front(), delivered);  // A worker took it, and was killed before it could say so.
    }
  }
  noteSlowStarts(count);
  return true;
}

void UntypedPool::serveEncoded(const std::function<std::optional<Buffer>(bool waits)>& nextItem,
                               const OnBytes& onResult) {
  for (std::size_t begun = 0, delivered = 0;;) {
    for (WorkerSlot& slot : slots_) {
      if (slot.busy || results_.size() >= mostWaitingResults) continue;
      std::optional<Buffer> item = nextItem(begun == delivered);
      if (!item) break;
      assign(slot, {begun++, std::move(*item)});
    }
    if (begun == delivered) return;
    if (!results_.contains(delivered)) {
      collect();
      continue;
    }
    ++delivered;
    if (!deliverFirst(onResult)) return;
  }
}

// Waking this process for every short item would slow the workers down.
void UntypedPool::letResultsGather() const {
  if (resultsComeQuickly_)
    std::this_thread::sleep_for(isPrinting_ ? outputInterval : gatherInterval);
}

void UntypedPool::noteSlowStarts(std::size_t count) const {
  constexpr double leastSecondsWorthSaving = 0.2;
  if (!startsGameForEachItem_ || !options_.note || count <= slots_.size() ||
      startSeconds_ < std::max(seconds_ / 2, leastSecondsWorthSaving)) {
    return;
  }
  options_.note(fmt::format("{:.0f}% of the time went into starting the game for each replay; if a "
                            "new game resets all of its state, ",
                            100 * startSeconds_ / seconds_) +
                Remedy::ReuseProcess);
}

void UntypedPool::stopEarly(const OnBytes& onResult) {
  shared_.itemLimit = 0;
  // Note which call each worker is in. One that stays in it may be hanging, and is waited for.
  for (WorkerSlot& slot : slots_) {
    if (slot.busy) watch(slot);
  }
  isTimeUp_ = true;
  while (isAnyBusy()) collect();
  // A failure must not be lost just because an earlier item did not finish.
  while (!results_.empty() && deliverFirst(onResult)) {
  }
}

bool UntypedPool::deliverFirst(const OnBytes& onResult) {
  auto first = results_.extract(results_.begin());
  if (options_.note) std::ranges::for_each(first.mapped().notes, options_.note);
  return onResult(first.key(), first.mapped().result);
}

void UntypedPool::assign(WorkerSlot& slot, const WorkItem& item) {
  if (!slot.worker) {
    heartbeatOf(slot).call = heartbeatOf(slot).tickPlusOne = heartbeatOf(slot).process = 0;
    slot.worker = std::make_unique<os::Worker>(memory_, &slot - slots_.data(), options_.quiet);
    slot.worker->channel.send(assignment_);
  }
  slot.busy = true;
  slot.item = item.index;
  slot.itemBegan = Clock::now();
  slot.worker->channel.send(encodeMessage(item));
}

void UntypedPool::collect() {
  std::vector<os::Channel*> channels;
  std::vector<os::Readiness> outputs;
  for (const WorkerSlot& slot : slots_) {
    if (slot.busy) channels.push_back(&slot.worker->channel);
    if (slot.busy && (slot.lastPrinted == 0 || slot.lastPrinted >= outputBlock))
      outputs.push_back(slot.worker->output.readyToReceive());
  }
  const Clock::time_point start = Clock::now();
  os::Channel::waitForAny(channels, isPrinting_ ? outputInterval : watchInterval, outputs);
  const bool wasQuick = Clock::now() - start < gatherInterval;
  resultsComeQuickly_ = isPrinting_ = false;
  for (WorkerSlot& slot : slots_) {
    // The limit keeps a fast worker from holding up the others' results.
    for (int count = 0; count < 256 && slot.busy && slot.worker->channel.isReady(); ++count) {
      receive(slot);
      resultsComeQuickly_ = wasQuick;
    }
    slot.lastPrinted = slot.worker ? readOutput(slot) : 0;
    isPrinting_ = isPrinting_ || slot.lastPrinted > 0;
    if (slot.busy) watch(slot);
  }
}

std::size_t UntypedPool::readOutput(WorkerSlot& slot) const {
  std::string text;
  slot.worker->output.receive(text);
  const std::string printed = slot.log.add(text);
  if (!options_.quiet) std::fwrite(printed.data(), 1, printed.size(), stderr);
  return printed.size();
}

void UntypedPool::receive(WorkerSlot& slot) {
  const std::optional<Buffer> message = slot.worker->channel.receive();
  if (!message) readOutput(slot);
  if (!message && heartbeatOf(slot).call == 0) {
    const os::ProcessEnd end = slot.worker->howItEnded();
    throw Error(ErrorCode::Io,
                "a worker process " + end.description +
                    " before it could begin; workers are this program started again, so " +
                    (end.couldNotRun ? os::ownProgramAdvice
                                     : "let main() call runCommandLine() before anything that "
                                       "cannot be done twice"));
  }
  if (!message) {
    const Failure failure{.kind = Failure::Kind::WorkerEnded,
                          .details = {slot.worker->howItEnded().description},
                          .stack = stackOfCrash(slot.log, symbols_)};
    replaceWorker(slot, ErrorCode::Crashed, describe(failure), failure, heartbeatOf(slot).tick());
    return;
  }
  auto reply = decodeMessage<WorkerReply>(*message);
  if (reply.wantsOutput || reply.isLast) readOutput(slot);
  if (reply.wantsOutput) return slot.worker->channel.send(encodeMessage(slot.log.lastLines()));
  if (!reply.isFinal) {
    slot.soFar = std::move(reply);
    return;
  }
  const std::optional<std::size_t> nextItem = reply.nextItem;
  const bool isLast = reply.isLast;
  finish(slot, std::move(reply));
  slot.item = nextItem;
  slot.itemBegan = Clock::now();
  slot.busy = nextItem.has_value();
  if (isLast) slot = {};
}

void UntypedPool::finish(WorkerSlot& slot, WorkerReply reply) {
  seconds_ += reply.result.seconds;
  startSeconds_ += reply.startSeconds;
  if (slot.item) results_[*slot.item] = std::move(reply);
  slot.soFar = {};
}

void UntypedPool::watch(WorkerSlot& slot) {
  const Clock::time_point now = Clock::now();
  // After a much longer gap the program was suspended, and its workers with it.
  const auto gap =
      std::min<Clock::duration>(now - std::exchange(slot.lastWatched, now), 2 * watchInterval);
  const std::uint64_t call = heartbeatOf(slot).call;
  const std::uint64_t lastCall = std::exchange(slot.lastCall, call);
  if (call != lastCall) {
    Clock::duration& longest =
        (lastCall & Heartbeat::Stepping) != 0 ? longestStep_ : longestOtherCall_;
    longest = std::max(longest, slot.silence);
  }
  const bool isSilent = call == lastCall && (call & Heartbeat::Running) != 0;
  slot.silence = isSilent ? slot.silence + gap : Clock::duration();
  // While results are unread, the worker is already on a later item than the slot's.
  if (slot.worker->channel.isReady() || enforceLimits(slot)) return;

  const bool isStarting = (call & Heartbeat::Starting) != 0;
  const bool isLaunching = (call & Heartbeat::Launching) != 0;
  const auto timeout =
      isStarting ? startTimeoutFor(model_.timeout, model_.startTimeout) : model_.timeout;
  Clock::duration patience = (call & Heartbeat::Stepping) != 0
                                 ? std::max<Clock::duration>(3s, 3 * longestStep_)
                                 : std::max<Clock::duration>(10s, 3 * longestOtherCall_);
  if (isStarting) patience = std::max<Clock::duration>(patience, model_.startTimeout.value_or(0ms));
  if (timeout > 0ms && slot.silence >= timeout && (call & Heartbeat::TimesItself) == 0) {
    endHang(slot,
            fmt::format("it made no progress for {} s; if it is only slow, ", secondsIn(timeout)) +
                (isStarting ? Remedy::RaiseStartTimeout : Remedy::RaiseTimeout));
  } else if (isTimeUp_ && slot.silence >= patience && !isLaunching) {
    endHang(
        slot,
        fmt::format("it had made no progress for {} s when the search ended; if it is only slow, ",
                    std::chrono::floor<std::chrono::seconds>(slot.silence).count()) +
            Remedy::RaiseBudget);
  } else if (isTimeUp_ && !options_.finishesItems && (!isSilent || isLaunching)) {
    unfinishedItems += slot.item ? 1 : 0;
    slot = {};
  }
}

bool UntypedPool::enforceLimits(WorkerSlot& slot) {
  const Clock::time_point now = slot.lastWatched;
  const auto end = [&](ErrorCode code, const std::string& cause) {
    replaceWorker(slot, code, cause, {}, heartbeatOf(slot).tick());
    return true;
  };
  if (options_.itemTime > 0ms && now - slot.itemBegan > options_.itemTime)
    return end(ErrorCode::Timeout,
               fmt::format("it takes more than {} s", secondsIn(options_.itemTime)));
  if (options_.itemMemory == 0 ||
      now - std::max(slot.itemBegan, slot.lastWeighed) < watchInterval / 2) {
    return false;
  }
  slot.lastWeighed = now;
  return slot.worker->memoryInUse() > options_.itemMemory &&
         end(ErrorCode::Limit,
             fmt::format("it needs more than {} MiB of memory", options_.itemMemory >> 20));
}

void UntypedPool::endHang(WorkerSlot& slot, Message cause) {
  const Heartbeat& heartbeat = heartbeatOf(slot);
  const std::optional<Tick> tick = heartbeat.tick();
  const auto ask = [&] {
    // A game in a process of its own cannot be reached from here.
    if (heartbeat.call != slot.lastCall || (slot.lastCall & Heartbeat::TimesItself) != 0)
      return false;
    os::askForStack(heartbeat.process);
    return true;
  };
  Failure failure{.stack = stackOfHang(slot.log, symbols_, ask, [&] { readOutput(slot); })};
  replaceWorker(slot, ErrorCode::Timeout, std::move(cause), std::move(failure), tick);
}

void UntypedPool::replaceWorker(WorkerSlot& slot, ErrorCode code, Message cause, Failure failure,
                                std::optional<Tick> tick) {
  slot.worker.reset();
  failure.log = slot.log.lastLines();
  slot.soFar.result.error = {
      {.code = code, .cause = std::move(cause), .failure = std::move(failure)}, tick};
  slot.soFar.result.seconds = secondsSince(slot.itemBegan);
  finish(slot, std::move(slot.soFar));
  slot = {};
}

}  // namespace replay
