#include "container/transpose.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/endian.h"
#include "core/intrinsics.h"

namespace replay::chunk {
namespace {

#ifdef __GNUC__
// These compilers' vectors become SSE2 or NEON.
using Vector = std::uint8_t __attribute__((vector_size(16)));

/// Takes bytes from `a` and `b` in turn, from position `from` on.
template <int from>
Vector interleaved(Vector a, Vector b) {
  return __builtin_shufflevector(a, b, from, from + 16, from + 1, from + 17, from + 2, from + 18,
                                 from + 3, from + 19, from + 4, from + 20, from + 5, from + 21,
                                 from + 6, from + 22, from + 7, from + 23);
}
using WordPair = std::uint64_t __attribute__((vector_size(16)));
#else
using Vector = std::array<std::uint8_t, 16>;

template <int from>
Vector interleaved(Vector a, Vector b) {
  Vector out;
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = (i % 2 == 0 ? a : b)[from + i / 2];
  return out;
}
using WordPair = std::array<std::uint64_t, 2>;
#endif

constexpr std::size_t rowsAtOnce = sizeof(Vector);

/// 16 rows of 8 bytes, or 8 columns of 16.
using Tile = std::array<Vector, columnsAtOnce>;

/// A perfect shuffle of the tile's 128 bytes, which rotates each byte's 7-bit address by one.
inline Tile shuffled(const Tile& in) {
  Tile out;
  REPLAY_UNROLL
  for (std::size_t i = 0; i < 4; ++i) {
    out[2 * i] = interleaved<0>(in[i], in[i + 4]);
    out[2 * i + 1] = interleaved<8>(in[i], in[i + 4]);
  }
  return out;
}

}  // namespace

void rowsToColumns(const std::uint8_t* rows, std::size_t stride, std::size_t count,
                   std::uint8_t* const* columns) {
  std::size_t row = 0;
  for (; row + rowsAtOnce <= count; row += rowsAtOnce) {
    Tile tile;
    REPLAY_UNROLL
    for (std::size_t i = 0; i < tile.size(); ++i) {
      const std::uint8_t* pair = rows + (row + 2 * i) * stride;
      tile[i] = std::bit_cast<Vector>(
          WordPair{loadLittle<std::uint64_t>(pair), loadLittle<std::uint64_t>(pair + stride)});
    }
    tile = shuffled(shuffled(shuffled(shuffled(tile))));
    REPLAY_UNROLL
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
    REPLAY_UNROLL
    for (std::size_t c = 0; c < columnsAtOnce; ++c) {
      tile[c] = columns[c] != nullptr ? loadLittle<Vector>(columns[c] + row) : Vector{};
    }
    tile = shuffled(shuffled(shuffled(tile)));
    REPLAY_UNROLL
    for (std::size_t i = 0; i < tile.size(); ++i) {
      const auto pair = std::bit_cast<WordPair>(tile[i]);
      storeLittle(rows + (row + 2 * i) * stride, pair[0] | constants);
      storeLittle(rows + (row + 2 * i + 1) * stride, pair[1] | constants);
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
