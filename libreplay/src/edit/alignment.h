#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace replay {

/// Positions of equal elements.
struct Match {
  std::size_t a;
  std::size_t b;
};

/// A common subsequence, in order. It is a longest one unless over a thousand elements differ.
std::vector<Match> align(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b);

}  // namespace replay
