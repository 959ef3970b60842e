#pragma once

// Between rows of payload bytes and columns of them, eight columns at a time.

#include <cstddef>
#include <cstdint>

namespace replay::chunk {

constexpr std::size_t columnsAtOnce = 8;

/// columns[c][r] = rows[r * stride + c], for each c whose pointer is not null. `stride` is at least
/// 8: rows are padded to whole words.
void rowsToColumns(const std::uint8_t* rows, std::size_t stride, std::size_t count,
                   std::uint8_t* const* columns);

/// The inverse, with `constants` giving the bytes whose pointer is null, and zero for the others.
void columnsToRows(const std::uint8_t* const* columns, std::uint64_t constants, std::size_t count,
                   std::uint8_t* rows, std::size_t stride);

/// The distance between rows of `size` bytes in memory.
constexpr std::size_t strideFor(std::size_t size) { return (size + 7) / 8 * 8; }

}  // namespace replay::chunk
