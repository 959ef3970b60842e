#pragma once

#include "cli/arguments.h"
#include "edit/game_clock.h"

namespace replay::cli {

/// An option that takes a tick or a game time.
class Moment {
 public:
  Option& declare(Arguments& arguments, std::string_view name, std::string_view help);

  [[nodiscard]] bool isGiven() const { return tick_ || time_; }
  /// If so, tickIn() needs a reader that can seek, and leaves it at its start.
  [[nodiscard]] bool isTime() const { return time_.has_value(); }
  /// Nothing if it was not given. Throws Error (BadInput) for a time in a replay that has none.
  [[nodiscard]] std::optional<Tick> tickIn(RecordReader& replay) const;
  /// The same value as a span of time, rounded up. Throws Error (BadInput) if the rate is unknown.
  [[nodiscard]] std::int64_t lengthInTicks(TickRate rate) const;

 private:
  std::optional<Tick> tick_;
  std::optional<GameTime> time_;
};

}  // namespace replay::cli
