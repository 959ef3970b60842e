#pragma once

// The inner loop of packing: copying fields that always have the same size from objects to rows.

#include <array>
#include <span>
#include <vector>

#include "core/endian.h"

namespace replay::fields {

/// An address in the game's memory.
using Address = std::uint8_t*;

inline Address pointerAt(const std::uint8_t* address) { return loadLittle<Address>(address); }

/// The lowest `width` bits of `bits`, as a number of 64.
inline std::int64_t extended(std::uint64_t bits, std::size_t width, bool isSigned) {
  const std::size_t spare = 64 - width;
  return isSigned ? static_cast<std::int64_t>(bits << spare) >> spare
                  : static_cast<std::int64_t>(bits << spare >> spare);
}

/// Objects that lie side by side, or whose addresses do.
struct Objects {
  Address first = nullptr;
  std::size_t stride = 0;
  bool arePointers = false;

  Address operator[](std::size_t index) const {
    const Address at = first + index * stride;
    return arePointers ? pointerAt(at) : at;
  }
  [[nodiscard]] Objects from(std::size_t index) const {
    return {first + index * stride, stride, arePointers};
  }
};

/// One copy of 1, 2, 4, 8 or 16 bytes. It also looks for values that may need mending: a byte is
/// suspect if it is above its limit once it is masked.
struct Move {
  std::ptrdiff_t from = 0;
  std::size_t to = 0;
  std::size_t size = 0;
  std::array<std::uint8_t, 16> mask{};
  std::array<std::uint8_t, 16> limit{};
};

/// A few moves, with a loop that was compiled for their sizes. So it is as fast as one that was
/// written by hand, and no code is made while the game runs.
class MoveGroup {
 public:
  static constexpr std::size_t mostMoves = 4;

  static std::vector<MoveGroup> of(std::vector<Move> moves);

  /// Returns whether any byte is suspect.
  bool copy(Objects objects, std::size_t count, Address rows, std::size_t rowSize) const {
    return loop_(moves_.data(), objects, count, rows, rowSize);
  }

  using Loop = bool (*)(const Move*, const Objects&, std::size_t, Address, std::size_t);

 private:
  Loop loop_ = nullptr;
  std::array<Move, mostMoves> moves_;
};

}  // namespace replay::fields
