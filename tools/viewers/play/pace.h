#pragma once

#include <algorithm>
#include <utility>

#include "edit/game_clock.h"

namespace replay::play {

/// Works out how many ticks to play from the real time that has passed, whatever the frame rate.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  void advanceClock(Clock::time_point now) {
    // Without this cap, the game would race to catch up after a suspension or a stall.
    constexpr Seconds longestGap(1);
    const Seconds passed = std::min<Seconds>(now - std::exchange(lastTime_, now), longestGap);
    backlog_ = isPaused ? Seconds()
                        : std::min(backlog_ + passed * speed, longestGap * speed + lastTickLength_);
  }
  /// Returns true if a tick of that length is due, and counts it as played.
  bool takeTick(GameTime tickLength) {
    lastTickLength_ = tickLength;
    if (backlog_ < tickLength) return false;
    backlog_ -= tickLength;
    return true;
  }
  void dropBacklog() { backlog_ = {}; }

  bool isPaused = false;
  bool isBackwards = false;
  double speed = 1;

 private:
  using Seconds = std::chrono::duration<double>;

  Clock::time_point lastTime_ = Clock::now();
  Seconds backlog_{};  // Game time that is due but has not been played.
  Seconds lastTickLength_{};
};

}  // namespace replay::play
