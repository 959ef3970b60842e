#pragma once

// What the two halves of the chunk codec share. formats/rply.md specifies it.

#include <bit>
#include <cstdint>

namespace replay::chunk {

constexpr std::uint8_t columnarCodec = 1;
// Number 2 is never assigned: a conformance file of version 1.0 has it as an unknown codec.
/// Version 1.1 wrote this form of `templateCodec`, which has no words and only three kinds of slot.
constexpr std::uint8_t numbersTemplateCodec = 3;
constexpr std::uint8_t archiveCodec = 4;
constexpr std::uint8_t templateCodec = 5;

/// A part of a chunk's body: `columns` columns of `rows` bytes, one after another.
struct Segment {
  std::size_t columns = 0;
  std::size_t rows = 0;
};

/// The longest payload that is stored by column.
constexpr std::size_t longestRow = 256;

/// A column of runs is their count, each one's value, then each one's length less 1. DeltaRuns
/// has the steps between those values, as Delta has between a column's.
enum class ColumnMode : std::uint8_t { Zero, Constant, Plain, Delta, Runs, DeltaRuns };

/// How many bytes a command's stream number takes.
constexpr std::size_t streamIdBytes(std::size_t streams) {
  return streams <= 1 ? 0 : (std::bit_width(streams - 1) + 7) / 8;
}

}  // namespace replay::chunk
