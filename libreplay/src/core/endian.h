#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace replay {

static_assert(std::endian::native == std::endian::little, "big-endian machines are not supported");

/// Little-endian, at any alignment.
template <typename T>
T loadLittle(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void storeLittle(std::uint8_t* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

}  // namespace replay
