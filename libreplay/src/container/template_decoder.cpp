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
std::uint64_t eightDigits(std::uint64_t number) {
  const std::uint64_t halves = number / 10000 | number % 10000 << 32;
  const std::uint64_t hundreds = halves * 10486 >> 20 & 0x0000007f0000007f;
  const std::uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
  const std::uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
  return tens | (pairs - 10 * tens) << 8;
}

constexpr std::uint64_t zeroCharacters = 0x3030303030303030;
constexpr std::uint64_t eightDigitLimit = 100'000'000;

/// Writes the last `count` digits of a number below 10^8. It may overwrite eight bytes in all.
inline std::uint8_t* writeLastDigits(std::uint8_t* out, std::uint64_t number, unsigned count) {
  const unsigned halfShift = 32 - 4 * count;
  storeLittle(out, (eightDigits(number) + zeroCharacters) >> halfShift >> halfShift);
  return out + count;
}

/// Writes exactly `count` digits, of which a number has at most 20.
inline std::uint8_t* writePadded(std::uint8_t* out, std::uint64_t number, unsigned count) {
  if (count <= 8) return writeLastDigits(out, number, count);
  for (; count > 24; --count) *out++ = '0';
  const std::uint64_t upper = number / eightDigitLimit;
  out = writeLastDigits(out, upper / eightDigitLimit, std::max(count, 16U) - 16);
  out = writeLastDigits(out, upper % eightDigitLimit, std::min(count, 16U) - 8);
  return writeLastDigits(out, number % eightDigitLimit, 8);
}

inline std::uint8_t* writeWhole(std::uint8_t* out, std::uint64_t number) {
  if (number >= 1000) {
    // 1233 / 4096 is just below the logarithm of 2.
    const unsigned least = static_cast<unsigned>(std::bit_width(number)) * 1233 >> 12;
    return writePadded(out, number, least + (number >= chunk::powersOf<10, 20>[least] ? 1 : 0));
  }
  // Each has the digits, and in its last byte their number.
  static constexpr auto small = [] {
    std::array<std::uint32_t, 1000> texts{};
    for (std::uint32_t n = 0; n < texts.size(); ++n) {
      const std::uint32_t length = n < 10 ? 1 : n < 100 ? 2 : 3;
      const std::uint32_t all = n / 100 | n / 10 % 10 << 8 | n % 10 << 16 | 0x303030;
      texts[n] = all >> 8 * (3 - length) | length << 24;
    }
    return texts;
  }();
  storeLittle(out, small[number]);
  return out + (small[number] >> 24);
}

std::uint8_t* writeInteger(std::uint8_t* out, std::uint32_t stored) {
  const std::int64_t value = static_cast<std::int32_t>(chunk::unbalanced(stored));
  *out = '-';
  return writeWhole(out + (value < 0 ? 1 : 0), std::abs(value));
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
  if (decimals == 0) return writeWhole(out, digits);
  constexpr auto& tens = chunk::powersOf<10, 20>;
  const std::uint64_t unit = tens[std::min<std::size_t>(decimals, tens.size() - 1)];
  // Many numbers are below 1, and dividing is slow.
  const std::uint64_t whole = digits < unit ? 0 : digits / unit;
  out = writeWhole(out, whole);
  *out++ = '.';
  return writePadded(out, digits - whole * unit, decimals);
}

}  // namespace

void TemplateDecoder::load(ByteCursor& in) {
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
      while ((byte = in.byte()) > static_cast<std::uint8_t>(Slot::Long)) literals_.push_back(byte);
      piece.size = literals_.size() - piece.start;
      piece.slot = static_cast<Slot>(byte);
      each.recordSize += chunk::bytesOf(piece.slot);
      each.longestText += piece.size + (piece.slot == Slot::None ? 0 : chunk::longestNumber);
    } while (pieces_.back().slot != Slot::None);
    if (each.longestText > limits::payloadBytes)
      throw Error(ErrorCode::Limit, "a template is past the limit of 16 MiB for a payload");
  }
  literals_.resize(literals_.size() + copyStep);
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
    std::size_t copied = 0;
    do {
      std::memcpy(out + copied, literals + piece.start + copied, copyStep);
    } while ((copied += copyStep) < piece.size);
    out += piece.size;
    if (piece.slot == Slot::None) break;
    out = piece.slot == Slot::Integer ? writeInteger(out, loadLittle<std::uint32_t>(stored))
                                      : writeDecimal(out, piece.slot, stored);
    stored += chunk::bytesOf(piece.slot);
  }
  texts_.shrinkTo(start + (out - first));
  return out - first;
}

}  // namespace replay
