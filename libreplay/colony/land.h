#pragma once

#include <vector>

#include "colony/objects.h"

namespace replay::colony {

constexpr gameplay::Extent campSize = {39, 20};
constexpr int workersPerCamp = 40;
constexpr int mostCamps = mostWorkers / workersPerCamp;

/// The terrain, divided into camps. It never changes, so a save holds only what it is made from.
class Land {
 public:
  Land(const Rules& rules, std::uint64_t seed, int camps);

  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] int camps() const { return camps_; }
  [[nodiscard]] gameplay::Extent extent() const { return extent_; }
  [[nodiscard]] bool contains(Cell cell) const { return extent_.contains(cell); }
  [[nodiscard]] const KindIndex& terrainAt(Cell cell) const {
    return terrain_[extent_.indexOf(cell)];
  }

  /// Counts from 0, row by row. The last row may end in wilderness, numbered from camps() on.
  [[nodiscard]] int campAt(Cell cell) const {
    return cell.y / campSize.height * columns_ + cell.x / campSize.width;
  }
  [[nodiscard]] Area areaOf(int camp) const;
  [[nodiscard]] Area campAround(Cell cell) const { return areaOf(campAt(cell)); }

  /// Lanes are a lattice of open ground that touches every other cell, so terrain cuts off nothing.
  [[nodiscard]] static bool isLane(Cell cell);

 private:
  std::uint64_t seed_;
  int camps_;
  int columns_ = 1;
  gameplay::Extent extent_;
  std::vector<KindIndex> terrain_;
};

}  // namespace replay::colony
