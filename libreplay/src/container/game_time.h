#pragma once

// Game time: from the tick rate, or from the ticks' own lengths where they have them.

#include <chrono>

#include "replay/records.h"

namespace replay {

using GameTime = std::chrono::microseconds;

inline double secondsOf(GameTime time) { return std::chrono::duration<double>(time).count(); }

/// Follows a replay from its first tick.
class GameClock {
 public:
  explicit GameClock(const Header& header)
      : rate_(header.model.tickRate),
        pacedTicks_(header.firstTick.value),
        measured_(header.startMicroseconds) {}

  void pass(const TickRecord& record) {
    if (record.microseconds) {
      measured_ += GameTime(*record.microseconds);
      // A game that measures its ticks has a clip's start in the header, and not by its rate.
      if (!hasPassed_) pacedTicks_ = 0;
    } else {
      ++pacedTicks_;
    }
    hasPassed_ = true;
  }
  /// When the next tick starts.
  [[nodiscard]] GameTime now() const { return measured_ + timeOf(pacedTicks_, rate_); }
  [[nodiscard]] bool isKnown() const { return rate_.ticks != 0 || measured_.count() != 0; }

  /// Zero if the rate is unknown.
  static GameTime timeOf(std::int64_t ticks, TickRate rate);

 private:
  TickRate rate_;
  std::int64_t pacedTicks_;
  GameTime measured_;
  bool hasPassed_ = false;
};

/// The tick that is running at `time`. Nothing if the rate is unknown.
std::optional<Tick> tickAtTime(GameTime time, TickRate rate);

}  // namespace replay
