#pragma once

// Operations on many bytes at once. Each has a form for any processor.

#include <algorithm>
#include <array>

#include "core/endian.h"
#include "core/intrinsics.h"
#include "replay/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace replay::lanes {

/// How many bytes differingBytes() compares, and how many add() and subtract() change.
constexpr std::size_t compared = 64;
constexpr std::size_t changed = 16;

/// Makes a byte of the eight top bits of `bits`, which has no others.
constexpr std::uint32_t gatherTopBits(std::uint64_t bits) {
  return static_cast<std::uint32_t>(bits * 0x0002040810204081 >> 56);
}

inline std::uint32_t differingOfWord(const std::uint8_t* a, const std::uint8_t* b) {
  constexpr std::uint64_t lowBits = 0x7f7f7f7f7f7f7f7f;
  const auto bits = loadLittle<std::uint64_t>(a) ^ loadLittle<std::uint64_t>(b);
  return gatherTopBits((((bits & lowBits) + lowBits) | bits) & ~lowBits);
}

inline std::uint64_t differingBytesByWords(const std::uint8_t* a, const std::uint8_t* b) {
  std::uint64_t mask = 0;
  for (std::size_t offset = 0; offset < compared; offset += 8)
    mask |= std::uint64_t{differingOfWord(a + offset, b + offset)} << offset;
  return mask;
}

/// Returns a bit for each byte that differs, the first byte's lowest.
inline std::uint64_t differingBytes(const std::uint8_t* a, const std::uint8_t* b) {
#ifdef __SSE2__
  const auto equal = [&](std::size_t offset) {
    const __m128i same =
        _mm_cmpeq_epi8(loadLittle<__m128i>(a + offset), loadLittle<__m128i>(b + offset));
    return std::uint64_t{static_cast<std::uint32_t>(_mm_movemask_epi8(same))} << offset;
  };
  return ~(equal(0) | equal(16) | equal(32) | equal(48));
#else
  return differingBytesByWords(a, b);
#endif
}

/// The same for at most the first `count`. Only `readable` bytes of each may be read.
inline std::uint64_t differingBytes(const std::uint8_t* a, const std::uint8_t* b, std::size_t count,
                                    std::size_t readable) {
  if (count >= compared) return differingBytes(a, b);
  if (readable >= compared) return differingBytes(a, b) & ((std::uint64_t{1} << count) - 1);
  std::uint64_t mask = 0;
  for (std::size_t index = 0; index < count; ++index)
    mask |= std::uint64_t{a[index] != b[index]} << index;
  return mask;
}

/// How many bytes the functions below look at.
constexpr std::size_t narrow = 16;

constexpr std::uint64_t eachByte(std::uint8_t value) { return value * 0x0101010101010101ULL; }

/// Sets the top bit of each byte that is from `first` to `last`, which are ASCII.
constexpr std::uint64_t bytesBetween(std::uint64_t word, char first, char last) {
  const std::uint64_t low = word & eachByte(0x7f);
  return (low + eachByte(0x80 - first)) & ~(low + eachByte(0x7f - last)) & ~word & eachByte(0x80);
}

inline std::uint32_t differingOf16ByWords(const std::uint8_t* a, const std::uint8_t* b) {
  return differingOfWord(a, b) | differingOfWord(a + 8, b + 8) << 8;
}

/// Returns a bit for each byte that differs.
inline std::uint32_t differingOf16(const std::uint8_t* a, const std::uint8_t* b) {
#ifdef __SSE2__
  return _mm_movemask_epi8(_mm_cmpeq_epi8(loadLittle<__m128i>(a), loadLittle<__m128i>(b))) ^ 0xffff;
#else
  return differingOf16ByWords(a, b);
#endif
}

inline std::uint32_t notPlainOf16ByWords(const std::uint8_t* text) {
  const auto ofWord = [](std::uint64_t word) {
    const std::uint64_t special = bytesBetween(word, '"', '"') | bytesBetween(word, '\\', '\\');
    return gatherTopBits(bytesBetween(word, ' ', 0x7f) ^ special) ^ 0xff;
  };
  return ofWord(loadLittle<std::uint64_t>(text)) | ofWord(loadLittle<std::uint64_t>(text + 8)) << 8;
}

/// Returns a bit for each quote, backslash, control character and byte beyond ASCII.
inline std::uint32_t notPlainOf16(const std::uint8_t* text) {
#ifdef __SSE2__
  const auto bytes = loadLittle<__m128i>(text);
  const __m128i special = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
  return _mm_movemask_epi8(_mm_or_si128(special, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
#else
  return notPlainOf16ByWords(text);
#endif
}

inline std::uint32_t notDigitOf16ByWords(const std::uint8_t* text) {
  const auto ofWord = [](std::uint64_t word) {
    return gatherTopBits(bytesBetween(word, '0', '9')) ^ 0xff;
  };
  return ofWord(loadLittle<std::uint64_t>(text)) | ofWord(loadLittle<std::uint64_t>(text + 8)) << 8;
}

/// Returns a bit for each byte that is not a digit.
inline std::uint32_t notDigitOf16(const std::uint8_t* text) {
#ifdef __SSE2__
  // The sum puts the digits at the bottom of the signed range.
  const __m128i moved = _mm_add_epi8(loadLittle<__m128i>(text), _mm_set1_epi8(0x80 - '0'));
  return _mm_movemask_epi8(_mm_cmpgt_epi8(moved, _mm_set1_epi8(INT8_MIN + 9)));
#else
  return notDigitOf16ByWords(text);
#endif
}

/// memcpy() branches on the size, which a mix of kinds of command makes unpredictable.
inline void copyShort(std::uint8_t* to, Bytes from) {
  if (from.size() < narrow || from.size() > 4 * narrow) {
    std::copy_n(from.data(), from.size(), to);
    return;
  }
  REPLAY_UNROLL
  for (std::size_t offset = 0; offset < 4 * narrow; offset += narrow) {
    const std::size_t start = std::min(offset, from.size() - narrow);
    std::memcpy(to + start, from.data() + start, narrow);
  }
}

using Changed = std::array<std::uint8_t, changed>;

inline void subtract(const std::uint8_t* a, const std::uint8_t* b, std::uint8_t* out) {
  auto result = loadLittle<Changed>(a);
  const auto other = loadLittle<Changed>(b);
  for (std::size_t lane = 0; lane < changed; ++lane) result[lane] -= other[lane];
  storeLittle(out, result);
}

/// Adds the first `count` of `differences` to `bytes`. It reads and writes the others too.
inline void add(std::uint8_t* bytes, const std::uint8_t* differences, std::size_t count) {
  static constexpr std::array<std::uint8_t, 2 * changed> masks{
      255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
  const auto mask = loadLittle<Changed>(&masks[changed - count]);
  const auto other = loadLittle<Changed>(differences);
  auto result = loadLittle<Changed>(bytes);
  for (std::size_t lane = 0; lane < changed; ++lane) result[lane] += other[lane] & mask[lane];
  storeLittle(bytes, result);
}

}  // namespace replay::lanes
