#pragma once

// A JSON command is stored as a template, which is its text less its numbers and ids, and a record
// of those. This is what the two halves of that codec share. formats/codecs.md specifies it.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "core/intrinsics.h"

namespace replay::chunk {

/// Stands for a value in a template. No JSON text has these bytes.
enum class Slot : std::uint8_t {
  None,
  Integer,  ///< 32 bits.
  Short,    ///< 32 bits, which are digits or a float, and the number of decimals.
  Long,     ///< 64 bits of digits, and the number of decimals.
  Word,     ///< The number of one of the chunk's words, which are texts such as ids.
  Digits,   ///< Up to eight digits in a string, which may start with zeros.
};
constexpr std::size_t slotKinds = 6;
inline constexpr std::array<std::uint8_t, slotKinds> slotBytes = {0, 4, 5, 9, 3, 4};

constexpr std::size_t bytesOf(Slot slot) { return slotBytes[static_cast<std::size_t>(slot)]; }

/// A record starts with its template's number. Number 0 has none: the text follows as it is.
constexpr std::size_t templateNumberBytes = 2;
constexpr std::size_t mostTemplates = 0xffff;
constexpr unsigned mostDecimals = 27;
/// Added to the number of decimals where a slot holds a float.
constexpr std::uint8_t floatFlag = 0x80;
/// A sign, a zero, a point and the decimals.
constexpr std::size_t longestNumber = 3 + mostDecimals;
constexpr std::size_t longestWord = 4096;
constexpr std::size_t mostWords = 1 << 23;
/// The bits of a Digits slot above these hold the width of a number that starts with a zero.
constexpr unsigned digitsValueBits = 28;

/// Makes each byte a signed digit of base 256. A number near zero then has zeros in its upper
/// bytes whatever its sign, so those columns take no room.
template <typename Unsigned>
constexpr Unsigned balanced(Unsigned value) {
  constexpr auto signs = static_cast<Unsigned>(0x8080808080808080);
  return (value + signs) ^ signs;
}
template <typename Unsigned>
constexpr Unsigned unbalanced(Unsigned digits) {
  constexpr auto signs = static_cast<Unsigned>(0x8080808080808080);
  return (digits ^ signs) - signs;
}

template <std::uint64_t base, std::size_t count>
constexpr std::array<std::uint64_t, count> powersOf = [] {
  std::array<std::uint64_t, count> powers{1};
  for (std::size_t i = 1; i < count; ++i) powers[i] = powers[i - 1] * base;
  return powers;
}();

/// The size of the float with these bits, times 10^`decimals`, rounded half to even. That is the
/// digits which a language prints for it. Nothing if it is not finite, or the result has over 63
/// bits. Only integers are used, so that every machine gives the same.
REPLAY_INLINE std::optional<std::uint64_t> digitsOfFloat(std::uint32_t bits, unsigned decimals) {
  const int exponent = static_cast<int>(bits >> 23 & 0xff);
  if (exponent == 0xff || decimals > mostDecimals) return std::nullopt;
  const std::uint64_t significand = (bits & 0x7fffff) | (exponent != 0 ? 0x800000 : 0);
  // A power of ten is one of five and one of two. The product is below 2^119. The 32 extra bits
  // put the usual numbers on one path.
  auto [high, low] = multiplyWide(significand << 32, powersOf<5, mostDecimals + 1>[decimals]);
  int shift = 182 - std::max(exponent, 1) - static_cast<int>(decimals);
  if (shift <= 0) {
    if (high != 0 || shift <= -63 || low >> (63 + shift) != 0) return std::nullopt;
    return low << -shift;
  }
  if (shift > 63) {
    if (shift > 119) return 0;
    // Of the lowest bits, rounding needs to know only whether any is set.
    low = high << 8 | low >> 56 | (low << 8 != 0 ? 1 : 0);
    high = 0;
    shift -= 56;
  }
  if (high >> (shift - 1) != 0) return std::nullopt;
  const std::uint64_t whole = high << (64 - shift) | low >> shift;
  const std::uint64_t half = std::uint64_t{1} << (shift - 1);
  const std::uint64_t rest = low & (2 * half - 1);
  const std::uint64_t rounded = whole + (rest + (whole & 1) > half ? 1 : 0);
  return rounded >> 63 == 0 ? std::optional(rounded) : std::nullopt;
}

}  // namespace replay::chunk
