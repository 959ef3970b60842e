#include "check/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <thread>

#include "check/packing.h"
#include "core/error_from.h"
#include "os/worker.h"

namespace replay {
namespace {

enum MessageType : std::uint8_t { Request, Partial, Done };

struct Reply {
  Buffer bytes;
  std::optional<std::pair<ErrorCode, std::string>> thrown;
  std::optional<Tick> tick;
  std::optional<std::size_t> next;  ///< The item that the worker has gone on to.
};

auto partsOf(Is<Reply> auto& it) { return std::tie(it.bytes, it.thrown, it.tick, it.next); }

constexpr std::chrono::milliseconds watchInterval{20};
constexpr std::chrono::milliseconds nap{5};
constexpr std::size_t mostWaitingItems = 1 << 14;
constexpr std::size_t mostWaitingBytes = std::size_t{32} << 20;

}  // namespace

void Pulse::keep(Bytes partial) {
  if (channel_ != nullptr) channel_->send(Partial, partial);
}

struct WorkerPool::Seat {
  std::shared_ptr<Pulse> pulse;
  std::unique_ptr<os::Worker> worker;
  bool busy = false;
  std::optional<std::size_t> item;  // Nothing for one of an earlier run.
  Buffer partial;
  std::uint64_t lastBeats = 0;
  std::chrono::steady_clock::time_point lastWatched;
  std::chrono::nanoseconds silence{};
};

struct WorkerPool::Results {
  std::map<std::size_t, Outcome> waiting;
  std::size_t bytes = 0;
  bool comeQuickly = false;

  void add(std::optional<std::size_t> item, Outcome outcome) {
    if (!item) return;
    bytes += outcome.bytes.size();
    waiting[*item] = std::move(outcome);
  }
  [[nodiscard]] bool isFull() const {
    return waiting.size() >= mostWaitingItems || bytes >= mostWaitingBytes;
  }
};

/// Hands out each item once, to the pool or to a worker.
struct WorkerPool::Counter {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> end = 0;

  std::optional<std::size_t> take() {
    for (std::size_t item = next; item < end;) {
      if (next.compare_exchange_weak(item, item + 1)) return item;
    }
    return std::nullopt;
  }
};

WorkerPool::WorkerPool(BatchOptions options, Work work)
    : options_(std::move(options)),
      work_(std::move(work)),
      counter_(os::makeShared<Counter>()),
      seats_(std::max<std::size_t>(options_.jobs, 1)) {}

WorkerPool::~WorkerPool() = default;

bool WorkerPool::run(std::size_t count, const std::function<Buffer(std::size_t)>& requestFor,
                     const Deliver& deliver) {
  for (Seat& seat : seats_) seat.item.reset();
  counter_->next = 0;
  Results results;
  for (std::size_t delivered = 0; delivered < count;) {
    if (options_.shouldStop && options_.shouldStop()) return false;
    counter_->end = results.isFull() ? 0 : count;
    for (Seat& seat : seats_) {
      if (const auto item = seat.busy ? std::nullopt : counter_->take())
        assign(seat, *item, requestFor(*item));
    }
    if (auto next = results.waiting.extract(delivered)) {
      results.bytes -= next.mapped().bytes.size();
      if (!deliver(delivered++, next.mapped())) return delivered == count;
    } else if (std::ranges::any_of(seats_, &Seat::busy)) {
      collect(results);
    } else {
      // Its worker was killed between taking it and saying so.
      assign(seats_.front(), delivered, requestFor(delivered));
    }
  }
  return true;
}

void WorkerPool::serve(os::Channel& channel, Pulse& pulse) const {
  pulse.channel_ = &channel;
  for (auto request = channel.receive(); request;) {
    Reply reply;
    if (const auto error = errorFrom([&] { reply.bytes = work_(request->body, pulse); })) {
      reply.thrown = {error->code(), error->what()};
    }
    pulse.leave();
    reply.tick = pulse.reached();
    pulse.reach({Pulse::noTick});
    std::fflush(stdout);
    if (selfService_) reply.next = counter_->take();
    channel.send(Done, pack(reply));
    request = reply.next ? os::Channel::Message{Request, pack(*reply.next)} : channel.receive();
  }
}

void WorkerPool::assign(Seat& seat, std::size_t index, Bytes request) {
  if (!seat.worker) {
    seat.pulse = os::makeShared<Pulse>();
    seat.worker = std::make_unique<os::Worker>(
        [&](os::Channel& channel) { serve(channel, *seat.pulse); }, options_.quiet);
  }
  seat.busy = true;
  seat.item = index;
  seat.silence = {};
  seat.worker->channel().send(Request, request);
}

void WorkerPool::collect(Results& results) {
  // A worker whose result wakes nobody is on its next item sooner.
  if (selfService_ && results.comeQuickly && counter_->next < counter_->end)
    std::this_thread::sleep_for(nap);
  std::vector<Seat*> busy;
  std::vector<os::Channel*> channels;
  for (Seat& seat : seats_) {
    if (!seat.busy) continue;
    busy.push_back(&seat);
    channels.push_back(&seat.worker->channel());
  }
  const auto start = std::chrono::steady_clock::now();
  const std::vector<std::size_t> ready = os::Channel::waitForAny(channels, watchInterval);
  results.comeQuickly = std::chrono::steady_clock::now() - start < nap;
  for (const std::size_t position : ready) {
    Seat& seat = *busy[position];
    do {
      hear(seat, results);
    } while (seat.busy && !results.isFull() && seat.worker->channel().hasMessage());
  }
  for (Seat* seat : busy) {
    if (seat->busy) watch(*seat, results);
  }
}

void WorkerPool::hear(Seat& seat, Results& results) {
  seat.silence = {};
  std::optional<os::Channel::Message> message = seat.worker->channel().receive();
  if (!message) {
    bury(seat, Error(ErrorCode::Crashed, "its process " + seat.worker->fate()), results);
  } else if (message->type == Partial) {
    seat.partial = std::move(message->body);
  } else {
    auto reply = unpack<Reply>(message->body);
    Outcome outcome{std::move(reply.bytes), std::nullopt, reply.tick};
    if (reply.thrown)
      outcome = {seat.partial, Error(reply.thrown->first, reply.thrown->second), reply.tick};
    results.add(std::exchange(seat.item, reply.next), std::move(outcome));
    seat.busy = reply.next.has_value();
    seat.partial.clear();
  }
}

void WorkerPool::watch(Seat& seat, Results& results) const {
  const auto now = std::chrono::steady_clock::now();
  // A much longer gap means that the program was suspended, and its workers with it.
  const auto gap = std::min<std::chrono::nanoseconds>(now - std::exchange(seat.lastWatched, now),
                                                      2 * watchInterval);
  const std::uint64_t beats = seat.pulse->beats_.load(Pulse::relaxed);
  const bool silent = std::exchange(seat.lastBeats, beats) == beats && beats % 2 == 1;
  seat.silence = silent ? seat.silence + gap : std::chrono::nanoseconds();
  if (options_.timeout.count() == 0 || seat.silence < options_.timeout) return;
  // Until its results are all read, the item that hangs is not the seat's.
  if (seat.worker->channel().hasMessage()) return;
  const double seconds = std::chrono::duration<double>(options_.timeout).count();
  bury(seat,
       Error(ErrorCode::Timeout,
             fmt::format("it made no progress for {} s; if it is only slow, raise --timeout",
                         seconds)),
       results);
}

void WorkerPool::bury(Seat& seat, Error error, Results& results) {
  seat.worker.reset();
  results.add(seat.item, {std::move(seat.partial), std::move(error), seat.pulse->reached()});
  seat = {};
}

bool runBatch(std::size_t count, const BatchOptions& options,
              const std::function<Buffer(std::size_t, Pulse&)>& work, const Deliver& deliver) {
  WorkerPool pool(options, [&](Bytes request, Pulse& pulse) {
    return work(unpack<std::size_t>(request), pulse);
  });
  pool.selfService_ = true;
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
