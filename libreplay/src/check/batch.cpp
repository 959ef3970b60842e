#include "check/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "check/packing.h"
#include "core/error_from.h"
#include "os/worker.h"

namespace replay {
namespace {

enum MessageType : std::uint8_t { Request, Partial, Returned, Threw };

constexpr std::chrono::milliseconds watchInterval{20};
constexpr std::size_t mostWaitingItems = 1 << 14;
constexpr std::size_t mostWaitingBytes = std::size_t{32} << 20;

}  // namespace

void Pulse::keep(Bytes partial) {
  if (channel_ != nullptr) channel_->send(Partial, partial);
}

struct WorkerPool::Seat {
  std::shared_ptr<void> memory = os::sharedMemory(sizeof(Pulse));
  Pulse* pulse = nullptr;
  std::unique_ptr<os::Worker> worker;
  bool busy = false;
  std::optional<std::size_t> item;  // Nothing for one of an earlier run.
  Buffer bytes;
  std::uint64_t lastBeats = 0;
  std::chrono::nanoseconds silence{};
};

struct WorkerPool::Results {
  std::map<std::size_t, Outcome> waiting;
  std::size_t bytes = 0;

  [[nodiscard]] bool isFull() const {
    return waiting.size() >= mostWaitingItems || bytes >= mostWaitingBytes;
  }
};

WorkerPool::WorkerPool(BatchOptions options, Work work)
    : options_(std::move(options)),
      work_(std::move(work)),
      seats_(std::max<std::size_t>(options_.jobs, 1)) {}

WorkerPool::~WorkerPool() = default;

bool WorkerPool::run(std::size_t count, const std::function<Buffer(std::size_t)>& requestFor,
                     const Deliver& deliver) {
  for (Seat& seat : seats_) seat.item.reset();
  Results results;
  std::size_t assigned = 0;
  for (std::size_t delivered = 0; delivered < count;) {
    if (options_.shouldStop && options_.shouldStop()) return false;
    for (Seat& seat : seats_) {
      if (seat.busy || assigned == count || results.isFull()) continue;
      assign(seat, assigned, requestFor(assigned));
      ++assigned;
    }
    if (auto next = results.waiting.extract(delivered)) {
      results.bytes -= next.mapped().bytes.size();
      if (!deliver(delivered++, next.mapped())) return delivered == count;
    } else {
      collect(results);
    }
  }
  return true;
}

void WorkerPool::serve(os::Channel& channel, Pulse& pulse) const {
  pulse.channel_ = &channel;
  while (const auto request = channel.receive()) {
    Buffer reply;
    const std::optional<Error> error = errorFrom([&] { reply = work_(request->body, pulse); });
    pulse.leave();
    std::fflush(stdout);
    if (error) reply = pack(std::pair(error->code(), std::string(error->what())));
    channel.send(error ? Threw : Returned, reply);
  }
}

void WorkerPool::assign(Seat& seat, std::size_t index, Bytes request) {
  if (!seat.worker) {
    seat.pulse = new (seat.memory.get()) Pulse;
    seat.worker = std::make_unique<os::Worker>(
        [&](os::Channel& channel) { serve(channel, *seat.pulse); }, options_.quiet);
  }
  seat.pulse->reach(std::nullopt);
  seat.busy = true;
  seat.item = index;
  seat.bytes.clear();
  seat.silence = {};
  seat.worker->channel().send(Request, request);
}

void WorkerPool::collect(Results& results) {
  std::vector<Seat*> busy;
  std::vector<os::Channel*> channels;
  for (Seat& seat : seats_) {
    if (!seat.busy) continue;
    busy.push_back(&seat);
    channels.push_back(&seat.worker->channel());
  }
  const auto start = std::chrono::steady_clock::now();
  const std::vector<std::size_t> ready = os::Channel::waitForAny(channels, watchInterval);
  // A much longer wait means that the program was suspended, and its workers with it.
  const auto waited = std::min<std::chrono::nanoseconds>(std::chrono::steady_clock::now() - start,
                                                         2 * watchInterval);
  for (const std::size_t position : ready) hear(*busy[position], results);
  for (Seat* seat : busy) {
    if (seat->busy) watch(*seat, waited, results);
  }
}

void WorkerPool::hear(Seat& seat, Results& results) {
  std::optional<os::Channel::Message> message = seat.worker->channel().receive();
  if (!message) {
    const std::string fate = std::exchange(seat.worker, nullptr)->fate();
    finish(seat, Error(ErrorCode::Crashed, "its process " + fate), results);
  } else if (message->type == Threw) {
    const auto [code, what] = unpack<std::pair<ErrorCode, std::string>>(message->body);
    finish(seat, Error(code, what), results);
  } else {
    seat.bytes = std::move(message->body);
    if (message->type == Returned) finish(seat, std::nullopt, results);
  }
}

void WorkerPool::watch(Seat& seat, std::chrono::nanoseconds waited, Results& results) const {
  const std::uint64_t beats = seat.pulse->beats_.load(Pulse::relaxed);
  const bool silent = std::exchange(seat.lastBeats, beats) == beats && beats % 2 == 1;
  seat.silence = silent ? seat.silence + waited : std::chrono::nanoseconds();
  if (options_.timeout.count() == 0 || seat.silence < options_.timeout) return;
  seat.worker.reset();
  const double seconds = std::chrono::duration<double>(options_.timeout).count();
  finish(seat,
         Error(ErrorCode::Timeout,
               fmt::format("it made no progress for {} s; if it is only slow, raise --timeout",
                           seconds)),
         results);
}

void WorkerPool::finish(Seat& seat, std::optional<Error> error, Results& results) {
  seat.busy = false;
  if (!seat.item) return;
  const std::int64_t tick = seat.pulse->tick_.load(Pulse::relaxed);
  results.bytes += seat.bytes.size();
  results.waiting[*seat.item] = {std::move(seat.bytes), std::move(error),
                                 tick == Pulse::noTick ? std::nullopt : std::optional(Tick{tick})};
}

bool runBatch(std::size_t count, const BatchOptions& options,
              const std::function<Buffer(std::size_t, Pulse&)>& work, const Deliver& deliver) {
  WorkerPool pool(options, [&](Bytes request, Pulse& pulse) {
    return work(unpack<std::size_t>(request), pulse);
  });
  return pool.run(count, pack<std::size_t>, deliver);
}

Outcome runIsolated(const BatchOptions& options, const std::function<Buffer(Pulse&)>& work) {
  Outcome result;
  runBatch(
      1, {.timeout = options.timeout, .quiet = options.quiet},
      [&](std::size_t, Pulse& pulse) { return work(pulse); },
      [&](std::size_t, Outcome& outcome) {
        result = std::move(outcome);
        return true;
      });
  return result;
}

}  // namespace replay
