#pragma once

// Work in other processes, so that it runs in parallel and a crash or a hang costs one item.

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "replay/bytes.h"
#include "replay/error.h"
#include "replay/tick.h"

namespace replay {

namespace os {
class Channel;
}

/// What a worker lets its parent see of the item that it is on. But for keep(), a call costs a
/// store to memory.
class Pulse {
 public:
  /// The timeout runs from each enter() to its leave().
  void enter() { beats_.store((beats_.load(relaxed) + 2) | 1, relaxed); }
  void leave() { beats_.store((beats_.load(relaxed) | 1) + 1, relaxed); }
  void reach(Tick tick) { tick_.store(tick.value, relaxed); }
  /// Becomes the item's bytes if the work does not return.
  void keep(Bytes partial);

 private:
  friend class WorkerPool;
  static constexpr auto relaxed = std::memory_order_relaxed;
  static constexpr std::int64_t noTick = INT64_MIN;

  [[nodiscard]] std::optional<Tick> reached() const {
    const std::int64_t tick = tick_.load(relaxed);
    return tick == noTick ? std::nullopt : std::optional(Tick{tick});
  }

  std::atomic<std::uint64_t> beats_ = 0;  // Odd while the timeout runs.
  std::atomic<std::int64_t> tick_ = noTick;
  os::Channel* channel_ = nullptr;
};

struct Outcome {
  Buffer bytes;
  /// What the work threw; Crashed if its process died, and Timeout if it was killed for hanging.
  std::optional<Error> error;
  std::optional<Tick> tick;  ///< The last that it had reached.
};

struct BatchOptions {
  std::size_t jobs = 1;
  std::chrono::milliseconds timeout{};  ///< See Pulse::enter(). Zero for no limit.
  bool quiet = false;                   ///< For work that is expected to crash often.
  /// Asked several times a second, and before each delivery.
  std::function<bool()> shouldStop;
};

/// Runs in the caller's process, in the items' order. False ends the batch.
using Deliver = std::function<bool(std::size_t index, Outcome& outcome)>;

/// Long-lived workers, forked when they are first needed and again after a crash. They see the
/// caller's memory as it was then, and the caller never sees theirs. None outlives the pool or the
/// process. The process must have one thread.
class WorkerPool {
 public:
  using Work = std::function<Buffer(Bytes request, Pulse& pulse)>;

  WorkerPool(BatchOptions options, Work work);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  /// Holds a bounded number of results that wait for an earlier one. Returns whether all `count`
  /// were delivered; if not, those under way are finished and forgotten during the next run.
  bool run(std::size_t count, const std::function<Buffer(std::size_t index)>& requestFor,
           const Deliver& deliver);

 private:
  friend bool runBatch(std::size_t count, const BatchOptions& options,
                       const std::function<Buffer(std::size_t, Pulse&)>& work,
                       const Deliver& deliver);
  struct Seat;
  struct Results;
  struct Counter;

  void serve(os::Channel& channel, Pulse& pulse) const;
  void assign(Seat& seat, std::size_t index, Bytes request);
  void collect(Results& results);
  static void hear(Seat& seat, Results& results);
  void watch(Seat& seat, Results& results) const;
  static void bury(Seat& seat, Error error, Results& results);

  BatchOptions options_;
  Work work_;
  std::shared_ptr<Counter> counter_;
  /// A request is just its index, so a worker takes its next item without waiting to be given it.
  /// Waking two processes for each item would cost a third of a short replay's time.
  bool selfService_ = false;
  std::vector<Seat> seats_;
};

/// `work(index)` for each index below `count`, in a pool of its own.
bool runBatch(std::size_t count, const BatchOptions& options,
              const std::function<Buffer(std::size_t index, Pulse& pulse)>& work,
              const Deliver& deliver);

/// One piece of work in a process of its own. `shouldStop` is not asked.
Outcome runIsolated(const BatchOptions& options, const std::function<Buffer(Pulse& pulse)>& work);

}  // namespace replay
