#pragma once

#include <vector>

#include "container/game_time.h"
#include "core/json_writer.h"

namespace replay::report {

/// Tells the page when each tick starts, as stretches of ticks that have one length.
class TimeScale {
 public:
  explicit TimeScale(const Header& header) : header_(header), clock_(header) {}

  /// Give it every tick in turn.
  void add(const TickRecord& record);
  /// If the lengths change too often, stretches are merged, and `errorMicroseconds` says how far a
  /// time may then be off. Writes null for a replay with no game time.
  void write(JsonWriter& out) const;

 private:
  struct Stretch {
    Tick first;
    GameTime start{};
    double tickMicroseconds = 0;
  };

  [[nodiscard]] std::vector<Stretch> merged(double error) const;
  static std::string packedSteps(const std::vector<Stretch>& stretches);

  const Header& header_;
  GameClock clock_;
  std::vector<Stretch> stretches_;
};

}  // namespace replay::report
