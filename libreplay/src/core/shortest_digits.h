#pragma once

#include <charconv>
#include <cmath>
#include <limits>
#include <type_traits>

namespace replay {

/// Writes the fewest digits that give a finite number back, and returns their end. They do so also
/// in a language that reads a float through a double. There must be room for 32 characters.
template <typename Real>
char* writeShortestDigits(char* first, Real number) {
  char* last = first + 32;
  if constexpr (std::is_same_v<Real, float>) {
    // This is the only float whose shortest digits, rounded twice, give its neighbour.
    if (std::abs(number) == 0x1.5c87fap-84F)
      return std::to_chars(first, last, number, std::chars_format::scientific, 7).ptr;
  }
  // Without an exponent, a large float would get all the digits of its exact value.
  return std::abs(number) < 2 / std::numeric_limits<Real>::epsilon()
             ? std::to_chars(first, last, number).ptr
             : std::to_chars(first, last, number, std::chars_format::scientific).ptr;
}

}  // namespace replay
