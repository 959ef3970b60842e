#pragma once

#include <cstdint>

#include "replay/note.h"

namespace replay::gameplay {

/// SplitMix64. The standard distributions differ between libraries, so a model cannot use them.
/// Draw once per statement: compilers evaluate a call's arguments in different orders.
struct Random {
  std::uint64_t state = 0;

  std::uint64_t next() {
    std::uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    note("random", bits);
    return bits;
  }

  /// From 0 to `bound` - 1; 0 if `bound` is.
  std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>((next() >> 32) * bound >> 32);
  }

  /// Both ends included.
  int between(int least, int most) { return least + static_cast<int>(below(most - least + 1)); }
  bool oneIn(std::uint32_t chances) { return below(chances) == 0; }

  /// `choices` must not be empty.
  template <typename List>
  const auto& pick(const List& choices) {
    return choices[below(static_cast<std::uint32_t>(choices.size()))];
  }
};

}  // namespace replay::gameplay
