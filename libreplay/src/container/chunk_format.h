#pragma once

// What the two halves of the chunk codec share. formats/rply.md specifies it.

#include <bit>
#include <cstdint>

namespace replay::chunk {

constexpr std::uint8_t columnarCodec = 1;

/// The longest payload that is stored by column.
constexpr std::size_t longestRow = 256;

enum class ColumnMode : std::uint8_t { Zero, Constant, Plain, Delta };

/// How many bytes a command's stream number takes.
constexpr std::size_t streamIdBytes(std::size_t streams) {
  return streams <= 1 ? 0 : (std::bit_width(streams - 1) + 7) / 8;
}

}  // namespace replay::chunk
