#pragma once

#include <cstddef>
#include <cstdint>

namespace replay {

/// What an instruction takes its result for.
enum class MachineType : std::uint8_t {
  Unknown,  ///< It may hold padding.
  Integer,
  Float,
  Double,
  Integers,  ///< These three are vectors. The integers have 32 bits.
  Floats,
  Doubles,
};

/// Whether a copied word may be a small struct, whose padding differs from run to run.
constexpr bool mayHoldPadding(std::uint64_t value, std::size_t size) {
  constexpr std::uint64_t small = 1 << 16;
  return size == sizeof value && value + small >= 2 * small;
}

}  // namespace replay
