#pragma once

#include <array>
#include <cstdint>

namespace replay {

/// As the default channel stores it: most significant byte first.
inline std::array<std::uint8_t, 8> hashBytes(std::uint64_t hash) {
  std::array<std::uint8_t, 8> bytes;
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = hash >> (56 - 8 * i);
  return bytes;
}

}  // namespace replay
