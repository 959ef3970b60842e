#include "container/game_time.h"

#include <algorithm>

#include "core/intrinsics.h"

namespace replay {
namespace {

constexpr std::uint64_t second = 1'000'000;

/// `value` * `times` / `divisor`, rounded towards zero. The divisor is below 2^63.
std::int64_t scaled(std::int64_t value, std::uint64_t times, std::uint64_t divisor) {
  constexpr std::uint64_t largest = INT64_MAX / 4;  // Leaves room for all ticks' own lengths.
  const auto bits = static_cast<std::uint64_t>(value);
  auto [remainder, quotient] = multiplyWide(value < 0 ? 0 - bits : bits, times);
  if (remainder >= divisor) {
    quotient = largest;
  } else if (remainder == 0) {
    quotient /= divisor;
  } else {
    // Long division: the quotient's bits enter on the right as the product's leave on the left.
    for (int bit = 0; bit < 64; ++bit) {
      remainder = remainder << 1 | quotient >> 63;
      quotient = quotient << 1 | (remainder >= divisor ? 1 : 0);
      if (remainder >= divisor) remainder -= divisor;
    }
  }
  const auto size = static_cast<std::int64_t>(std::min(quotient, largest));
  return value < 0 ? -size : size;
}

}  // namespace

GameTime GameClock::timeOf(std::int64_t ticks, TickRate rate) {
  if (rate.ticks == 0) return {};
  return GameTime(scaled(ticks, rate.seconds * second, rate.ticks));
}

std::optional<Tick> tickAtTime(GameTime time, TickRate rate) {
  if (rate.ticks == 0) return std::nullopt;
  const Tick tick{scaled(time.count(), rate.ticks, rate.seconds * second)};
  // timeOf() rounds a tick's start down, and that time must lead back to the tick.
  const bool isStartOfNext =
      GameClock::timeOf(tick.value + 1, rate) == time && GameClock::timeOf(tick.value, rate) < time;
  return isStartOfNext ? tick + 1 : tick;
}

}  // namespace replay
