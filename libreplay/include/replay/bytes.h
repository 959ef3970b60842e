#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace replay {

/// Borrowed bytes.
using Bytes = std::span<const std::uint8_t>;
/// Owned bytes.
using Buffer = std::vector<std::uint8_t>;

inline Bytes asBytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Buffer toBuffer(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

}  // namespace replay
