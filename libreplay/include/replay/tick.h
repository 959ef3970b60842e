#pragma once

#include <compare>
#include <cstdint>

namespace replay {

/// One step of a simulation. Commands stamped N are applied in step N, and the state *at* N is
/// the one after that step.
struct Tick {
  std::int64_t value = 0;

  friend constexpr bool operator==(Tick, Tick) = default;
  friend constexpr std::strong_ordering operator<=>(Tick a, Tick b) { return a.value <=> b.value; }
  friend constexpr std::int64_t operator-(Tick a, Tick b) { return a.value - b.value; }
  friend constexpr Tick operator+(Tick tick, std::int64_t steps) { return {tick.value + steps}; }
  friend constexpr Tick operator-(Tick tick, std::int64_t steps) { return {tick.value - steps}; }
  constexpr Tick& operator++() {
    ++value;
    return *this;
  }
};

/// `ticks` steps take `seconds` of game time. Zero ticks means that the rate is unknown.
struct TickRate {
  std::uint32_t ticks = 60;
  std::uint32_t seconds = 1;

  friend constexpr bool operator==(TickRate, TickRate) = default;
};

}  // namespace replay
