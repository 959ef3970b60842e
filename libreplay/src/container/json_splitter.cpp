#include "container/json_splitter.h"

#include <bit>

#include "core/endian.h"

namespace replay {
namespace {

using chunk::Slot;

constexpr std::uint64_t eachByte(std::uint8_t value) { return value * 0x0101010101010101ULL; }

/// Reads a text eight bytes at a time, as if zeros followed it.
class Words {
 public:
  explicit Words(Bytes text) : data_(text.data()), size_(text.size()) {
    if (size_ >= 8) return;
    std::copy(text.begin(), text.end(), padded_.begin());
    data_ = padded_.data();
    size_ = 8;
  }
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;

  /// `position` is at most the text's size.
  [[nodiscard]] std::uint64_t at(std::size_t position) const {
    const std::size_t start = std::min(position, size_ - 8);
    // In two steps, since a shift by all 64 bits is not defined.
    const std::size_t shift = 4 * (position - start);
    return loadLittle<std::uint64_t>(data_ + start) >> shift >> shift;
  }

 private:
  const std::uint8_t* data_;
  std::size_t size_;
  std::array<std::uint8_t, 8> padded_{};
};

/// Sets the top bit of each byte that is from `first` to `last`.
constexpr std::uint64_t bytesBetween(std::uint64_t word, char first, char last) {
  const std::uint64_t low = word & eachByte(0x7f);
  return (low + eachByte(0x80 - first)) & ~(low + eachByte(0x7f - last)) & ~word & eachByte(0x80);
}

unsigned leadingDigits(std::uint64_t word) {
  return std::countr_zero(bytesBetween(word, '0', '9') ^ eachByte(0x80)) / 8;
}

/// The value of the first `count` bytes, which are up to eight digits.
std::uint64_t valueOfDigits(std::uint64_t word, unsigned count) {
  word = (word << (32 - 4 * count) << (32 - 4 * count) & eachByte(0x0f)) * (10 << 8 | 1) >> 8;
  word = (word & 0x00ff00ff00ff00ff) * (100 << 16 | 1) >> 16;
  return (word & 0x0000ffff0000ffff) * (std::uint64_t{10000} << 32 | 1) >> 32;
}

constexpr std::uint64_t tooManyDigits = chunk::powersOf<10, 19>.back();

/// Appends up to eight digits to `digits`, and moves past them. `digits` sticks at `tooManyDigits`
/// if it grows too large. Returns whether more may follow.
inline bool readSomeDigits(const Words& text, std::size_t& position, std::uint64_t& digits) {
  constexpr auto& tens = chunk::powersOf<10, 19>;
  const std::uint64_t word = text.at(position);
  const unsigned count = leadingDigits(word);
  digits =
      digits < tens[18 - count] ? digits * tens[count] + valueOfDigits(word, count) : tooManyDigits;
  position += count;
  return count == 8;
}

inline void readDigits(const Words& text, std::size_t& position, std::uint64_t& digits) {
  if (!readSomeDigits(text, position, digits)) return;
  // A double has 15 to 18 decimals, so a test after 16 would often be mispredicted.
  do {
    readSomeDigits(text, position, digits);
  } while (readSomeDigits(text, position, digits));
}

/// A game's floats often reach JSON as doubles, with 17 digits for their 24 bits. Returns the
/// float's bits if it gives back these very digits.
std::optional<std::uint32_t> floatWith(std::uint64_t digits, unsigned decimals) {
  static constexpr auto tenths = [] {
    std::array<double, chunk::mostDecimals + 1> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] / 10;
    return powers;
  }();
  const auto whole = static_cast<double>(static_cast<std::int64_t>(digits));
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(whole * tenths[decimals]));
  return chunk::digitsOfFloat(bits, decimals) == digits ? std::optional(bits) : std::nullopt;
}

/// Stores the number at `position` in `out`, and moves past it. Does neither if there is none, or
/// if no slot would give back its spelling.
Slot readNumber(const Words& text, std::size_t& position, std::uint8_t* out) {
  const bool isNegative = (text.at(position) & 0xff) == '-';
  const std::size_t start = position + (isNegative ? 1 : 0);
  std::size_t end = start;
  std::uint64_t digits = 0;
  readDigits(text, end, digits);
  if (end == start) return Slot::None;
  if (end - start > 1 && (text.at(start) & 0xff) == '0') return Slot::None;
  std::size_t decimals = 0;
  if (const std::uint64_t rest = text.at(end);
      (rest & 0xff) == '.' && leadingDigits(rest >> 8) > 0) {
    const std::size_t firstDecimal = ++end;
    readDigits(text, end, digits);
    decimals = end - firstDecimal;
  }
  if (digits == tooManyDigits || decimals > chunk::mostDecimals) return Slot::None;
  position = end;

  const std::uint64_t value = isNegative ? 0 - digits : digits;
  // Only a float has a negative zero.
  if (digits <= INT32_MAX && (digits != 0 || !isNegative)) {
    storeLittle(out, chunk::balanced(static_cast<std::uint32_t>(value)));
    out[4] = decimals;
    return decimals == 0 ? Slot::Integer : Slot::Short;
  }
  if (const auto bits = decimals > 0 || digits == 0 ? floatWith(digits, decimals) : std::nullopt) {
    storeLittle<std::uint32_t>(out, *bits | (isNegative ? 0x80000000 : 0));
    out[4] = decimals | chunk::floatFlag;
    return Slot::Short;
  }
  storeLittle(out, chunk::balanced(value));
  out[8] = decimals;
  return Slot::Long;
}

}  // namespace

// The record grows most for a text of one-digit numbers, which is two bytes for each of its own.
JsonSplitter::JsonSplitter() : words_(longestText + 1), record_(3 * longestText + 16) {}

void JsonSplitter::split(Bytes payload) {
  const Words text(payload);
  std::uint64_t* words = words_.data();
  std::uint8_t* out = record_.data() + chunk::templateNumberBytes;
  std::uint64_t hash = 0;
  std::size_t counts = payload.size();
  for (std::size_t position = 0; position < payload.size();) {
    std::uint64_t word = text.at(position);
    // The two bytes between the minus and the digits are let through, since that saves a test.
    const std::uint64_t starts = bytesBetween(word, '-', '9');
    if (starts == 0) {
      position += 8;
    } else {
      const unsigned bitsBefore = std::countr_zero(starts) - 7;
      const std::size_t start = position += bitsBefore / 8;
      const std::uint64_t number = text.at(start);
      const unsigned length = leadingDigits(number);
      Slot slot = Slot::Integer;
      // Most numbers are short, whole and not negative.
      if (length - 1 < 7 && (number >> 8 * length & 0xff) != '.' &&
          (length == 1 || (number & 0xff) != '0')) {
        storeLittle(out,
                    chunk::balanced(static_cast<std::uint32_t>(valueOfDigits(number, length))));
        position += length;
      } else {
        slot = readNumber(text, position, out);
      }
      out += chunk::bytesOf(slot);
      const std::uint64_t last = slot == Slot::None ? number & 0xff : static_cast<unsigned>(slot);
      word = (word & ((std::uint64_t{1} << bitsBefore) - 1)) | last << bitsBefore;
      if (slot == Slot::None) {
        ++position;
      } else {
        counts += (1 << 16) - (position - start);
      }
    }
    *words++ = word;
    hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15;
  }
  wordCount_ = words - words_.data();
  recordSize_ = out - record_.data();
  hash_ = hash;
  counts_ = counts;
}

}  // namespace replay
