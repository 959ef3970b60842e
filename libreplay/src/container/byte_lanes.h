#pragma once

// Operations on many bytes at once. Each has a form for any processor.

#include <array>

#include "core/endian.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace replay::lanes {

/// How many bytes differingBytes() compares, and how many add() and subtract() change.
constexpr std::size_t compared = 64;
constexpr std::size_t changed = 16;

inline std::uint64_t differingBytesByWords(const std::uint8_t* a, const std::uint8_t* b) {
  constexpr std::uint64_t lowBits = 0x7f7f7f7f7f7f7f7f;
  std::uint64_t mask = 0;
  for (std::size_t offset = 0; offset < compared; offset += 8) {
    const auto bits = loadLittle<std::uint64_t>(a + offset) ^ loadLittle<std::uint64_t>(b + offset);
    const std::uint64_t topBits = (((bits & lowBits) + lowBits) | bits) & ~lowBits;
    // The product gathers the eight top bits in its highest byte.
    mask |= (topBits * 0x0002040810204081 >> 56) << offset;
  }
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
