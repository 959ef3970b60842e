#pragma once

#include <cstdint>

namespace replay::w3g {

/// What the layout of a file depends on.
struct Version {
  std::uint32_t number = 0;  ///< N for patch 1.N, then 10000 + N from 1.30, and 10100 for 2.0.
  std::uint16_t build = 0;
  bool renumbered = false;  ///< From 2.0.2, which the header does not tell from 2.0.1.

  [[nodiscard]] bool hasWideBlocks() const { return number >= 10032; }
  [[nodiscard]] bool mayBeRenumbered() const { return number >= 10100; }
  [[nodiscard]] bool isBefore114b() const {
    return number < 14 || (number == 14 && build != 0 && build < 6040);
  }
};

}  // namespace replay::w3g
