#pragma once

// What compilers offer beyond standard C++, each with a standard form for those that do not.

#include <cstdint>

#ifdef __GNUC__
/// Unrolls the loop that follows, which GCC would not do at -O2.
#define REPLAY_UNROLL _Pragma("GCC unroll 8")
#define REPLAY_INLINE __attribute__((always_inline)) inline
#else
#define REPLAY_UNROLL
#define REPLAY_INLINE inline
#endif

namespace replay {

/// Asks the processor to fetch memory that will soon be used.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

struct WideProduct {
  std::uint64_t high = 0;
  std::uint64_t low = 0;
};

constexpr WideProduct multiplyByHalves(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t half = 0xffffffff;
  const std::uint64_t first = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
  const std::uint64_t second = (a & half) * (b >> 32) + (first & half);
  return {(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
}

inline WideProduct multiplyWide(std::uint64_t a, std::uint64_t b) {
#ifdef __SIZEOF_INT128__
  __extension__ const auto product = static_cast<unsigned __int128>(a) * b;
  return {static_cast<std::uint64_t>(product >> 64), static_cast<std::uint64_t>(product)};
#else
  return multiplyByHalves(a, b);
#endif
}

}  // namespace replay
