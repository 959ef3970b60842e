#pragma once

#include <algorithm>
#include <cstdint>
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
    std::uint32_t best = 0;
    const auto search = [&](int column, int row) {
      for (auto slot = heads_[row * buckets_.width + column]; slot != 0; slot = links_[slot].next) {
        const int steps = distance(centre, cellOf(slot));
        const bool better = steps < radius || (steps == radius && (best == 0 || slot < best));
        if (!better || !accept(slot)) continue;
        best = slot;
        radius = steps;
      }
    };
    // A find in the centre's own bucket shrinks the radius, and with it the rest of the search.
    const Cell own = cellAt(centre.x >> shift_, centre.y >> shift_);
    search(own.x, own.y);
    for (int row = firstBucket(centre.y - radius);
         row <= lastBucket(centre.y + radius, buckets_.height); ++row) {
      for (int column = firstBucket(centre.x - radius);
           column <= lastBucket(centre.x + radius, buckets_.width); ++column) {
        if (cellAt(column, row) != own) search(column, row);
      }
    }
    return best;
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
