#pragma once

// The memory that a pool shares with its workers. Writing to it costs a worker no system call.

#include <array>
#include <atomic>
#include <optional>

#include "replay/failure.h"
#include "replay/model.h"

namespace replay {

/// Shows the parent which call of the model a worker is in, so that a crash has a tick and a hang
/// can be ended.
struct alignas(64) Heartbeat {
  /// Flags that describe a call.
  enum Call : std::uint64_t {
    Running = 1,
    Stepping = 2,  ///< It is part of a tick, so it should be short. A start or a save may be long.
    TimesItself = 4,  ///< The model is in another process, and has a timeout of its own.
    Starting = 8,     ///< It creates the model or starts a game, which has a time limit of its own.
    Launching = 16,   ///< It waits for a game's process to come up.
    AllFlags = 31,
  };
  static constexpr auto relaxed = std::memory_order_relaxed;

  /// The low bits are the current call's flags. The higher bits count the calls.
  std::atomic<std::uint64_t> call;
  std::atomic<std::int64_t> tickPlusOne;  ///< Zero before the first step of an item.
  std::atomic<std::int64_t> process;      ///< The worker, or the copy of it that plays.
  /// See SyncOptions::waitsForClock. It outlives the process that waited.
  std::atomic<bool> hasWaitedForClock;

  void set(std::uint64_t flags) {
    call.store((call.load(relaxed) | AllFlags) + 1 + flags, relaxed);
  }
  [[nodiscard]] std::optional<Tick> tick() const {
    const std::int64_t stored = tickPlusOne;
    return stored > 0 ? std::optional(Tick{stored - 1}) : std::nullopt;
  }
};

/// All zeros is its initial state.
struct SharedState {
  static constexpr std::size_t mostWorkers = 1000;

  /// Hands out each item once, to the pool or to a worker.
  std::optional<std::size_t> takeItem() {
    for (std::size_t item = nextItem; item < itemLimit;) {
      if (nextItem.compare_exchange_weak(item, item + 1)) return item;
    }
    return std::nullopt;
  }

  std::atomic<std::size_t> nextItem;
  std::atomic<std::size_t> itemLimit;
  std::array<Heartbeat, mostWorkers> heartbeats;
};

/// A factory whose models show each of their calls in `heartbeat`. If one crashes in this process
/// by throwing, `complete` is given the failure with the stack of the throw.
ModelFactory watched(ModelFactory factory, Heartbeat& heartbeat,
                     std::function<void(Failure&)> complete = {});

}  // namespace replay
