#pragma once

// Between game times and ticks, or text.

#include <optional>

#include "container/game_time.h"
#include "replay/stream.h"

namespace replay {

/// tickAtTime(), for a replay that may have tick lengths. It must be able to seek, and is left at
/// its start.
std::optional<Tick> tickAtTime(GameTime time, RecordReader& reader);

/// A place in a replay, given as a tick or as a game time. It may be neither.
struct TickOrTime {
  std::optional<Tick> tick;
  std::optional<GameTime> time;

  [[nodiscard]] bool isGiven() const { return tick || time; }
  /// For a time, `replay` must be able to seek, and is left at its start. Throws Error (BadInput)
  /// if the replay has no game time.
  [[nodiscard]] std::optional<Tick> tickIn(RecordReader& replay) const;
  /// The same value as a span of time, rounded up. Throws Error (BadInput) if the rate is unknown.
  [[nodiscard]] std::int64_t lengthInTicks(TickRate rate) const;
};

/// A length of time, such as `1:30`, `1:30.50` or `2:01:30`.
std::string formatGameTime(GameTime time);
/// A time that leads back to the tick which runs from `start` until `end`: its start, rounded up to
/// a hundredth of a second, or to more digits if the tick is over by then.
std::string formatTickTime(GameTime start, GameTime end);
std::optional<GameTime> parseGameTime(std::string_view text);

}  // namespace replay
