#pragma once

#include <cstddef>
#include <vector>

namespace replay {

struct Cover {
  std::vector<std::size_t> sets;  ///< Their positions, in order.
  bool isSmallest = true;         ///< False if the search gave up before it could tell.
};

/// The fewest of `sets` that have every element of all of them. Where there is
/// a choice, earlier sets are preferred.
Cover smallestCover(const std::vector<std::vector<std::size_t>>& sets);

}  // namespace replay
