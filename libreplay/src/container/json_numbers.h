#pragma once

// Reads numbers from text into the slots of a record. The text ends with a zero, and has a margin.

#include <bit>

#include "container/byte_lanes.h"
#include "container/json_slots.h"

namespace replay::chunk {

/// This many bytes before and after a text may be read.
constexpr std::size_t textMargin = 64;

/// The value of eight digits from 0 to 9, the first in the lowest byte.
REPLAY_INLINE std::uint64_t valueOfEight(std::uint64_t digits) {
  digits = (digits * (10 << 8 | 1) >> 8 & 0x00ff00ff00ff00ff) * (100 << 16 | 1) >> 16;
  return (digits & 0x0000ffff0000ffff) * (std::uint64_t{10000} << 32 | 1) >> 32;
}

/// The value of the first `count` bytes, which are one to eight digits.
REPLAY_INLINE std::uint64_t valueOfDigits(std::uint64_t word, unsigned count) {
  return valueOfEight(word << (0 - 8 * count) % 64 & lanes::eachByte(0x0f));
}

/// The value of the `count` digits before `end`, which are at most 19.
REPLAY_INLINE std::uint64_t valueOfManyDigits(const std::uint8_t* end, unsigned count) {
  constexpr std::uint64_t kept = lanes::eachByte(0x0f);
  static constexpr std::array<std::uint64_t, 6> masks{0, 0, 0, kept, kept, kept};
  const std::uint8_t* mask = reinterpret_cast<const std::uint8_t*>(masks.data()) + count;
  const auto eightAt = [&](std::size_t offset) {
    return valueOfEight(loadLittle<std::uint64_t>(end - 24 + offset) &
                        loadLittle<std::uint64_t>(mask + offset));
  };
  return (eightAt(0) * 100'000'000 + eightAt(8)) * 100'000'000 + eightAt(16);
}

/// A game's floats often reach JSON as doubles, with 17 digits for their 24 bits. Returns the
/// float's bits if it gives back these very digits.
REPLAY_INLINE std::optional<std::uint32_t> floatWith(std::uint64_t digits, unsigned decimals) {
  static constexpr auto tenths = [] {
    std::array<double, mostDecimals + 1> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] / 10;
    return powers;
  }();
  const auto whole = static_cast<double>(static_cast<std::int64_t>(digits));
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(whole * tenths[decimals]));
  return digitsOfFloat(bits, decimals) == digits ? std::optional(bits) : std::nullopt;
}

/// Where the parts of a number are in its text. Signs, lengths and points come in no order, so
/// finding them takes no branch.
struct NumberText {
  REPLAY_INLINE explicit NumberText(const std::uint8_t* text, std::uint64_t notDigits)
      : sign(*text == '-' ? 1 : 0), digits(text + sign) {
    notDigits &= ~sign;
    const unsigned point = std::countr_zero(notDigits);
    const std::uint64_t hasPoint = text[point] == '.' ? 1 : 0;
    size = std::countr_zero(notDigits & (notDigits - hasPoint));
    wholeDigits = point - sign;
    decimals = size - point - hasPoint;
    const bool hasLeadingZero = (*digits == '0') & (wholeDigits > 1);
    isValid = (wholeDigits != 0) & !hasLeadingZero & (decimals >= hasPoint);
  }

  std::uint64_t sign;
  const std::uint8_t* digits;
  unsigned wholeDigits = 0;
  unsigned decimals = 0;
  unsigned size = 0;
  bool isValid = false;
};

/// Stores the JSON number at `text`, less its exponent, in `out`, and sets its `size`. An Integer
/// also reads as a Short. Returns Word, storing nothing, if it has too many digits for the other
/// slots. Returns None if there is no number, or one of over 31 bytes.
REPLAY_INLINE Slot readNumber(const std::uint8_t* text, std::uint8_t* out, unsigned& size) {
  // The two extra bits end a number that is longer than any slot can give back.
  const NumberText number(text, lanes::notDigitOf16(text) |
                                    lanes::notDigitOf16(text + lanes::narrow) << 16 | 3ULL << 32);
  size = number.size;
  if (!number.isValid || size >= 32) return Slot::None;
  const unsigned decimals = number.decimals;
  std::uint64_t digits = 0;
  constexpr unsigned mostDigits = 18;
  if (number.wholeDigits <= 8 && number.wholeDigits + decimals <= mostDigits + 1) {
    digits = valueOfDigits(loadLittle<std::uint64_t>(number.digits), number.wholeDigits) *
                 powersOf<10, 19>[decimals] +
             valueOfManyDigits(text + size, decimals);
  } else {
    for (const std::uint8_t byte : Bytes(number.digits, text + size)) {
      if (byte != '.' && digits < powersOf<10, 19>[mostDigits]) digits = 10 * digits + (byte - '0');
    }
  }
  if (digits >= powersOf<10, 19>[mostDigits] || decimals > mostDecimals) return Slot::Word;

  const std::uint64_t value = (digits ^ (0 - number.sign)) + number.sign;
  // Only a float has a negative zero, which wraps around here.
  if (digits - number.sign <= INT32_MAX - number.sign) {
    storeLittle(out, balanced(static_cast<std::uint32_t>(value)));
    out[4] = decimals;
    return decimals == 0 ? Slot::Integer : Slot::Short;
  }
  if (const auto bits = decimals > 0 || digits == 0 ? floatWith(digits, decimals) : std::nullopt) {
    storeLittle<std::uint32_t>(out, *bits | number.sign << 31);
    out[4] = decimals | floatFlag;
    return Slot::Short;
  }
  storeLittle(out, balanced(value));
  out[8] = decimals;
  return Slot::Long;
}

/// Stores a whole number of up to eight digits as an Integer, and moves past it. Does neither for
/// any other text.
REPLAY_INLINE bool readShortInteger(const std::uint8_t*& text, std::uint8_t* out) {
  const std::uint32_t sign = *text == '-' ? 1 : 0;
  const unsigned size = std::countr_zero((lanes::notDigitOf16(text) & ~sign) | 1 << 16);
  const unsigned count = size - sign;
  const auto word = loadLittle<std::uint64_t>(text + sign);
  if ((count - 1 >= 8) | (text[size] == '.') | (((word & 0xff) == '0') & (size > 1))) return false;
  const auto digits = static_cast<std::uint32_t>(valueOfDigits(word, count));
  storeLittle(out, balanced((digits ^ (0 - sign)) + sign));
  text += size;
  return true;
}

/// Stores a number of up to eight digits as a Short, and moves past it. Does neither for any other
/// text.
REPLAY_INLINE bool readShortDecimal(const std::uint8_t*& text, std::uint8_t* out) {
  const NumberText number(text, lanes::notDigitOf16(text) | 3 << 16);
  const unsigned count = number.wholeDigits + number.decimals;
  if (!number.isValid || count > 8) return false;
  // The decimals move up by a byte, over the point.
  const std::uint64_t isDecimal = UINT64_MAX << 4 * number.wholeDigits << 4 * number.wholeDigits;
  const std::uint64_t word = (loadLittle<std::uint64_t>(number.digits) & ~isDecimal) |
                             (loadLittle<std::uint64_t>(number.digits + 1) & isDecimal);
  const std::uint64_t digits = valueOfDigits(word, count);
  if (digits < number.sign) return false;
  storeLittle(out,
              balanced(static_cast<std::uint32_t>((digits ^ (0 - number.sign)) + number.sign)));
  out[4] = number.decimals;
  text += number.size;
  return true;
}

/// Stores the first digits at `text`, at most eight, as a Digits slot. Returns how many there were.
inline unsigned readDigitsInString(const std::uint8_t* text, std::uint8_t* out) {
  const auto word = loadLittle<std::uint64_t>(text);
  const unsigned count = std::countr_zero(lanes::notDigitOf16(text) | 1 << 8);
  const std::uint32_t width = count * ((*text == '0') & (count > 1));
  storeLittle<std::uint32_t>(out, valueOfDigits(word, count) | width << digitsValueBits);
  return count;
}

}  // namespace replay::chunk
