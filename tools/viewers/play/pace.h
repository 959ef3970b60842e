#pragma once

#include <algorithm>
#include <utility>

#include "edit/game_clock.h"

namespace replay::play {

/// Turns the time that has passed into whole ticks, however seldom it is asked.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  void passTo(Clock::time_point now) {
    // After a suspension or a stall the game goes on from where it was, and does not rush.
    constexpr Seconds longestGap(1);
    const Seconds passed = std::min<Seconds>(now - std::exchange(last_, now), longestGap);
    owed_ = isPaused ? Seconds() : std::min(owed_ + passed * speed, longestGap * speed + lastTick_);
  }
  /// Whether a tick of that length is due, which then counts as played.
  bool take(GameTime tickLength) {
    lastTick_ = tickLength;
    if (owed_ < tickLength) return false;
    owed_ -= tickLength;
    return true;
  }
  void forgive() { owed_ = {}; }

  bool isPaused = false;
  bool isBackwards = false;
  double speed = 1;

 private:
  using Seconds = std::chrono::duration<double>;

  Clock::time_point last_ = Clock::now();
  Seconds owed_{};
  Seconds lastTick_{};
};

}  // namespace replay::play
