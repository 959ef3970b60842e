#pragma once

// A fast 64-bit hash for game state. It tells states apart; it does not resist forgery.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/intrinsics.h"
#include "replay/bytes.h"

namespace replay::gameplay {

static_assert(std::endian::native == std::endian::little, "objects are hashed as their bytes");

/// Data whose bytes are its value: no padding, no floating point.
template <typename T>
concept Plain = std::has_unique_object_representations_v<T>;

/// Hashes an ordered pair.
inline std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  const WideProduct product = multiplyWide(first ^ 0x9e3779b97f4a7c15, second ^ 0xd6e8feb86659fd93);
  return product.low ^ product.high;
}

/// Folds values that are hashes already, in order. It is much cheaper than a chain of mix().
template <typename... Hashes>
std::uint64_t combine(Hashes... hashes) {
  std::uint64_t all = 0;
  ((all = std::rotl(all, 23) + hashes), ...);
  return all;
}

template <Plain T>
std::uint64_t hashOf(const T& value, std::uint64_t seed) {
  std::array<std::uint64_t, (sizeof(T) + 7) / 8> words{};
  std::memcpy(words.data(), &value, sizeof(T));
  std::uint64_t hash = mix(seed, words[0]);
  REPLAY_UNROLL
  for (std::size_t index = 1; index < words.size(); index += 2) {
    hash = mix(words[index] ^ hash, index + 1 < words.size() ? words[index + 1] : 0);
  }
  return hash;
}

inline std::uint64_t hashOfBytes(Bytes bytes, std::uint64_t seed) {
  std::uint64_t hash = mix(seed, bytes.size());
  for (std::size_t offset = 0; offset < bytes.size(); offset += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[offset], std::min<std::size_t>(8, bytes.size() - offset));
    hash = mix(hash, word);
  }
  return hash;
}

}  // namespace replay::gameplay
