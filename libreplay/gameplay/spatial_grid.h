#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "gameplay/cell.h"

namespace replay::gameplay {

/// Finds the objects near a cell. It files the slots of a Pool in square buckets, and is rebuilt
/// on load: no answer depends on the order in which they were filed.
class SpatialGrid {
 public:
  /// A bucket's side is 2 to the power of `shift`.
  SpatialGrid(Extent map, int shift, std::uint32_t capacity);

  void insert(std::uint32_t slot, Cell cell);
  void remove(std::uint32_t slot, Cell cell);
  void move(std::uint32_t slot, Cell from, Cell to) {
    if (((from.x ^ to.x) | (from.y ^ to.y)) >> shift_ == 0) return;
    remove(slot, from);
    insert(slot, to);
  }

  /// The nearest slot within `radius` steps that `accept(slot)` agrees to, the lowest of equals,
  /// or 0. `cellOf(slot)` says where one is.
  template <typename CellOf, typename Accept>
  [[nodiscard]] std::uint32_t nearest(Cell centre, int radius, CellOf cellOf, Accept accept) const {
    const Area square = {centre + cellAt(-radius, -radius), centre + cellAt(radius, radius)};
    return nearestIn(square, centre, cellOf, [&](std::uint32_t slot) {
      return distance(centre, cellOf(slot)) <= radius && accept(slot);
    });
  }

  /// The same for an area, which need not hold `centre`.
  template <typename CellOf, typename Accept>
  [[nodiscard]] std::uint32_t nearestIn(Area area, Cell centre, CellOf cellOf,
                                        Accept accept) const {
    std::pair<int, std::uint32_t> best = {std::numeric_limits<int>::max(), 0};
    const int lastRow = lastBucket(area.most.y, buckets_.height);
    const int lastColumn = lastBucket(area.most.x, buckets_.width);
    for (int row = firstBucket(area.least.y); row <= lastRow; ++row) {
      for (int column = firstBucket(area.least.x); column <= lastColumn; ++column) {
        for (auto slot = heads_[row * buckets_.width + column]; slot; slot = links_[slot].next) {
          const Cell cell = cellOf(slot);
          const std::pair candidate = {distance(centre, cell), slot};
          if (area.contains(cell) && candidate < best && accept(slot)) best = candidate;
        }
      }
    }
    return best.second;
  }

 private:
  struct Link {
    std::uint32_t previous = 0;
    std::uint32_t next = 0;
  };

  [[nodiscard]] int firstBucket(int position) const { return std::max(position, 0) >> shift_; }
  [[nodiscard]] int lastBucket(int position, int count) const {
    return std::min(position >> shift_, count - 1);
  }
  std::uint32_t& headAt(Cell cell);

  int shift_;
  Extent buckets_;
  std::vector<std::uint32_t> heads_;
  std::vector<Link> links_;  // By slot. Slot 0 ends a list, and absorbs writes to its ends.
};

}  // namespace replay::gameplay
