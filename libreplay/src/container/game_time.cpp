#include "container/game_time.h"

#include <algorithm>

namespace replay {
namespace {

__extension__ using Wide = __int128;

constexpr std::int64_t second = 1'000'000;

/// Leaves room for the sum of all ticks' own lengths.
std::int64_t narrowed(Wide value) {
  return static_cast<std::int64_t>(std::min<Wide>(value, INT64_MAX / 4));
}

}  // namespace

GameTime GameClock::timeOf(std::int64_t ticks, TickRate rate) {
  if (rate.ticks == 0) return {};
  return GameTime(narrowed(Wide{ticks} * rate.seconds * second / rate.ticks));
}

std::optional<Tick> tickAtTime(GameTime time, TickRate rate) {
  if (rate.ticks == 0) return std::nullopt;
  return Tick{narrowed(Wide{time.count()} * rate.ticks / (Wide{rate.seconds} * second))};
}

}  // namespace replay
