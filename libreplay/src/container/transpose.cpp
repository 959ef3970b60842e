#include "container/transpose.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/endian.h"

namespace replay::chunk {
namespace {

// The compilers' portable vectors become SSE2 or NEON.
using Vector = std::uint8_t __attribute__((vector_size(16)));
using WordPair = std::uint64_t __attribute__((vector_size(16)));
constexpr std::size_t rowsAtOnce = sizeof(Vector);

/// 16 rows of 8 bytes, or 8 columns of 16.
using Tile = std::array<Vector, columnsAtOnce>;

/// A perfect shuffle of the tile's 128 bytes, which rotates each byte's 7-bit address by one.
inline Tile shuffled(const Tile& in) {
  Tile out;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) {
    out[2 * i] = __builtin_shufflevector(in[i], in[i + 4], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                         6, 22, 7, 23);
    out[2 * i + 1] = __builtin_shufflevector(in[i], in[i + 4], 8, 24, 9, 25, 10, 26, 11, 27, 12, 28,
                                             13, 29, 14, 30, 15, 31);
  }
  return out;
}

}  // namespace

void rowsToColumns(const std::uint8_t* rows, std::size_t stride, std::size_t count,
                   std::uint8_t* const* columns) {
  std::size_t row = 0;
  for (; row + rowsAtOnce <= count; row += rowsAtOnce) {
    Tile tile;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < tile.size(); ++i) {
      const std::uint8_t* pair = rows + (row + 2 * i) * stride;
      tile[i] = reinterpret_cast<Vector>(
          WordPair{loadLittle<std::uint64_t>(pair), loadLittle<std::uint64_t>(pair + stride)});
    }
    tile = shuffled(shuffled(shuffled(shuffled(tile))));
#pragma GCC unroll 8
    for (std::size_t c = 0; c < columnsAtOnce; ++c) {
      if (columns[c] != nullptr) storeLittle(columns[c] + row, tile[c]);
    }
  }
  for (std::size_t c = 0; c < columnsAtOnce; ++c) {
    if (std::uint8_t* column = columns[c]) {
      for (std::size_t r = row; r < count; ++r) column[r] = rows[r * stride + c];
    }
  }
}

void columnsToRows(const std::uint8_t* const* columns, std::uint64_t constants, std::size_t count,
                   std::uint8_t* rows, std::size_t stride) {
  const bool varies = std::any_of(columns, columns + columnsAtOnce,
                                  [](const std::uint8_t* column) { return column != nullptr; });
  std::size_t row = 0;
  for (; varies && row + rowsAtOnce <= count; row += rowsAtOnce) {
    Tile tile;
#pragma GCC unroll 8
    for (std::size_t c = 0; c < columnsAtOnce; ++c) {
      tile[c] = columns[c] != nullptr ? loadLittle<Vector>(columns[c] + row) : Vector{};
    }
    tile = shuffled(shuffled(shuffled(tile)));
#pragma GCC unroll 8
    for (std::size_t i = 0; i < tile.size(); ++i) {
      const WordPair pair = reinterpret_cast<WordPair>(tile[i]) | constants;
      storeLittle(rows + (row + 2 * i) * stride, pair[0]);
      storeLittle(rows + (row + 2 * i + 1) * stride, pair[1]);
    }
  }
  for (std::size_t r = row; r < count; ++r) storeLittle(rows + r * stride, constants);
  for (std::size_t c = 0; c < columnsAtOnce; ++c) {
    if (const std::uint8_t* column = columns[c]) {
      for (std::size_t r = row; r < count; ++r) rows[r * stride + c] = column[r];
    }
  }
}

}  // namespace replay::chunk
