#include "container/template_decoder.h"

#include <bit>

#include "core/endian.h"
#include "core/limits.h"

namespace replay {
namespace {

using chunk::Slot;

/// Text is copied in steps of this size, which may run past its end.
constexpr std::size_t copyStep = 16;

/// The eight digits of a number below 10^8, the first in the lowest byte, as values from 0 to 9.
REPLAY_INLINE std::uint64_t eightDigits(std::uint64_t number) {
  const std::uint64_t upper = number * 109951163 >> 40;
  const std::uint64_t halves = upper | (number - 10000 * upper) << 32;
  const std::uint64_t hundreds = halves * 10486 >> 20 & 0x0000007f0000007f;
  const std::uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
  const std::uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
  return tens | (pairs - 10 * tens) << 8;
}

constexpr std::uint64_t zeroCharacters = 0x3030303030303030;
constexpr std::uint64_t eightDigitLimit = 100'000'000;

/// Writes the last `count` digits of a number below 10^8. It may overwrite eight bytes in all.
REPLAY_INLINE std::uint8_t* writeLastDigits(std::uint8_t* out, std::uint64_t number,
                                            unsigned count) {
  const unsigned halfShift = 32 - 4 * count;
  storeLittle(out, (eightDigits(number) + zeroCharacters) >> halfShift >> halfShift);
  return out + count;
}

/// Writes exactly `count` digits, of which a number has at most 20.
REPLAY_INLINE std::uint8_t* writePadded(std::uint8_t* out, std::uint64_t number, unsigned count) {
  if (count <= 8) return writeLastDigits(out, number, count);
  const std::uint64_t upper = number / eightDigitLimit;
  // A double below 1 often has 17 decimals.
  const std::uint64_t top = upper / eightDigitLimit;
  if (count <= 17) {
    *out = '0' + top;
    out += count / 17;
  } else {
    for (; count > 24; --count) *out++ = '0';
    out = writeLastDigits(out, top, count - 16);
  }
  out = writeLastDigits(out, upper - top * eightDigitLimit, std::min(count, 16U) - 8);
  return writeLastDigits(out, number - upper * eightDigitLimit, 8);
}

/// Zero has none. The next text's place depends on this, so it does not wait for the digits.
REPLAY_INLINE unsigned digitCount(std::uint64_t number) {
  // 1233 / 4096 is just below the logarithm of 2.
  const unsigned least = static_cast<unsigned>(std::bit_width(number | 1)) * 1233 >> 12;
  return least + (number >= chunk::powersOf<10, 20>[least] ? 1 : 0);
}

std::uint8_t* writeLargeWhole(std::uint8_t* out, std::uint64_t number, unsigned count) {
  return writePadded(out, number, count);
}

/// Writes a number of `count` digits.
REPLAY_INLINE std::uint8_t* writeWhole(std::uint8_t* out, std::uint64_t number, unsigned count) {
  if (count > 4) return writeLargeWhole(out, number, count);
  static constexpr auto pairs = [] {
    std::array<std::uint16_t, 100> digits{};
    for (std::size_t n = 0; n < digits.size(); ++n) digits[n] = (n / 10 | n % 10 << 8) + 0x3030;
    return digits;
  }();
  const std::uint64_t upper = number * 5243 >> 19;
  const std::uint32_t digits = pairs[upper] | std::uint32_t{pairs[number - 100 * upper]} << 16;
  storeLittle(out, digits >> (32 - 8 * count));
  return out + count;
}

REPLAY_INLINE std::uint8_t* writeWhole(std::uint8_t* out, std::uint64_t number) {
  if (number >= 10000) return writeLargeWhole(out, number, digitCount(number));
  // Each difference has its top bit set if the number has that digit.
  return writeWhole(out, number,
                    1 + ((9 - number) >> 63) + ((99 - number) >> 63) + ((999 - number) >> 63));
}

std::uint8_t* writeInteger(std::uint8_t* out, std::uint32_t stored) {
  const std::int64_t value = static_cast<std::int32_t>(chunk::unbalanced(stored));
  *out = '-';
  return writeWhole(out + (value < 0 ? 1 : 0), std::abs(value));
}

/// Writes up to eight digits in all. It may overwrite 16 bytes.
REPLAY_INLINE std::uint8_t* writeShortDecimal(std::uint8_t* out, std::uint64_t number,
                                              unsigned wholeDigits, unsigned decimals) {
  const std::uint64_t digits = eightDigits(number) + zeroCharacters;
  storeLittle(out, digits >> (64 - 8 * (wholeDigits + decimals)));
  storeLittle(out + wholeDigits, (digits >> (56 - 8 * decimals) & ~std::uint64_t{0xff}) | '.');
  return out + wholeDigits + decimals + (decimals != 0 ? 1 : 0);
}

std::uint8_t* writeDecimal(std::uint8_t* out, Slot slot, const std::uint8_t* stored) {
  unsigned decimals = stored[chunk::bytesOf(slot) - 1];
  bool isNegative = false;
  std::uint64_t digits = 0;
  if (slot == Slot::Short && decimals >= chunk::floatFlag) {
    decimals -= chunk::floatFlag;
    const auto bits = loadLittle<std::uint32_t>(stored);
    const std::optional<std::uint64_t> found = chunk::digitsOfFloat(bits, decimals);
    if (!found) malformed("a float in the chunk is out of range");
    isNegative = bits >> 31 != 0;
    digits = *found;
  } else {
    const std::uint64_t value =
        slot == Slot::Long
            ? chunk::unbalanced(loadLittle<std::uint64_t>(stored))
            : static_cast<std::int32_t>(chunk::unbalanced(loadLittle<std::uint32_t>(stored)));
    isNegative = value >> 63 != 0;
    digits = isNegative ? 0 - value : value;
  }
  if (decimals > chunk::mostDecimals) malformed("a number in the chunk has too many decimals");
  *out = '-';
  out += isNegative ? 1 : 0;
  const unsigned wholeDigits = std::max(digitCount(digits), decimals + 1) - decimals;
  if (wholeDigits + decimals <= 8) return writeShortDecimal(out, digits, wholeDigits, decimals);
  if (decimals == 0) return writeLargeWhole(out, digits, wholeDigits);
  constexpr auto& tens = chunk::powersOf<10, 20>;
  const std::uint64_t unit = tens[std::min<std::size_t>(decimals, tens.size() - 1)];
  const std::uint64_t whole = digits / unit;
  out = writeWhole(out, whole, wholeDigits);
  *out++ = '.';
  return writePadded(out, digits - whole * unit, decimals);
}

std::uint8_t* writeDigits(std::uint8_t* out, std::uint32_t stored) {
  const std::uint32_t width = stored >> chunk::digitsValueBits;
  const std::uint32_t value = stored - (width << chunk::digitsValueBits);
  if (width == 0) return writeWhole(out, value);
  if (width > 8 || value >= chunk::powersOf<10, 9>[width])
    malformed("some digits in the chunk do not fit their width");
  return writeLastDigits(out, value, width);
}

/// Up to `copyStep` bytes after the text are read and overwritten too.
inline std::uint8_t* copyText(std::uint8_t* out, const std::uint8_t* text, std::size_t size) {
  std::size_t copied = 0;
  do {
    std::memcpy(out + copied, text + copied, copyStep);
  } while ((copied += copyStep) < size);
  return out + size;
}

std::size_t longestTextOf(Slot slot) {
  return slot == Slot::None ? 0 : slot == Slot::Word ? chunk::longestWord : chunk::longestNumber;
}

}  // namespace

void TemplateDecoder::load(ByteCursor& in, bool hasWords) {
  const auto lastSlot = static_cast<std::uint8_t>(hasWords ? Slot::Digits : Slot::Long);
  texts_.clear();
  pieces_.clear();
  literals_.clear();
  templates_.assign(in.varint(chunk::mostTemplates), {});
  constexpr std::size_t mostPieces = std::size_t{1} << 23;
  for (Template& each : templates_) {
    each.firstPiece = pieces_.size();
    do {
      if (pieces_.size() == mostPieces)
        throw Error(ErrorCode::Limit, "it is past the limit of 2^23 slots in a chunk's templates");
      Piece& piece = pieces_.emplace_back(Piece{static_cast<std::uint32_t>(literals_.size())});
      std::uint8_t byte = 0;
      while ((byte = in.byte()) > lastSlot) literals_.push_back(byte);
      piece.size = literals_.size() - piece.start;
      piece.slot = static_cast<Slot>(byte);
      each.recordSize += chunk::bytesOf(piece.slot);
      each.longestText += piece.size + longestTextOf(piece.slot);
    } while (pieces_.back().slot != Slot::None);
    if (each.longestText > limits::payloadBytes)
      throw Error(ErrorCode::Limit, "a template is past the limit of 16 MiB for a payload");
  }
  literals_.resize(literals_.size() + copyStep);
  if (hasWords) loadWords(in);
}

void TemplateDecoder::loadWords(ByteCursor& in) {
  wordStarts_.resize(in.varint(std::min(chunk::mostWords, in.left())) + 1);
  std::size_t end = 0;
  for (std::uint32_t& start : std::span(wordStarts_).subspan(1)) {
    end += in.varint(chunk::longestWord);
    if (end > in.left()) malformed("the chunk ends inside its words");
    start = end;
  }
  words_.clear();
  words_.append(in.take(end));
  words_.extend(copyStep);
}

std::uint32_t TemplateDecoder::expand(Bytes record) {
  if (record.size() < chunk::templateNumberBytes) malformed("a record of the chunk is too short");
  const std::size_t number = loadLittle<std::uint16_t>(record.data());
  const std::uint8_t* stored = record.data() + chunk::templateNumberBytes;
  const std::size_t start = texts_.size();
  constexpr std::size_t mostTextBytes = 64 * limits::mebibyte;
  if (start > mostTextBytes)
    throw Error(ErrorCode::Limit, "the chunk's texts are past the limit of 64 MiB");
  if (number == 0) {
    texts_.append(record.subspan(chunk::templateNumberBytes));
    return texts_.size() - start;
  }
  if (number > templates_.size() || record.size() != templates_[number - 1].recordSize)
    malformed("a record of the chunk does not fit its template");
  const Template& found = templates_[number - 1];
  std::uint8_t* const first = texts_.extend(found.longestText + copyStep);
  std::uint8_t* out = first;
  const std::uint8_t* const literals = literals_.data();
  for (const Piece* next = &pieces_[found.firstPiece];; ++next) {
    const Piece piece = *next;
    out = copyText(out, literals + piece.start, piece.size);
    if (piece.slot == Slot::None) break;
    if (piece.slot == Slot::Integer) {
      out = writeInteger(out, loadLittle<std::uint32_t>(stored));
    } else if (piece.slot == Slot::Word) {
      // A slot never starts its record, so the byte before it may be read.
      const std::size_t word = loadLittle<std::uint32_t>(stored - 1) >> 8;
      if (word + 1 >= wordStarts_.size()) malformed("a record names a word that the chunk lacks");
      const std::uint32_t wordStart = wordStarts_[word];
      out = copyText(out, words_.data() + wordStart, wordStarts_[word + 1] - wordStart);
    } else if (piece.slot == Slot::Digits) {
      out = writeDigits(out, loadLittle<std::uint32_t>(stored));
    } else {
      out = writeDecimal(out, piece.slot, stored);
    }
    stored += chunk::bytesOf(piece.slot);
  }
  texts_.shrinkTo(start + (out - first));
  return out - first;
}

}  // namespace replay
