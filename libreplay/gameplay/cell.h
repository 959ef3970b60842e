#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>

namespace replay::gameplay {

/// A square of a map. By default it is on no map.
struct Cell {
  std::int16_t x = -1;
  std::int16_t y = -1;

  friend constexpr bool operator==(Cell, Cell) = default;
};

constexpr Cell nowhere;

constexpr Cell cellAt(int x, int y) {
  return {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y)};
}

constexpr Cell operator+(Cell a, Cell b) { return cellAt(a.x + b.x, a.y + b.y); }

/// Where several steps are equally good, the first of these is taken.
constexpr std::array<Cell, 4> directions = {{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

/// In steps, were nothing in the way.
inline int distance(Cell a, Cell b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }

/// A rectangle of cells, both corners included.
struct Area {
  Cell least;
  Cell most;

  [[nodiscard]] constexpr bool contains(Cell cell) const {
    return cell.x >= least.x && cell.y >= least.y && cell.x <= most.x && cell.y <= most.y;
  }
};

struct Extent {
  int width = 0;
  int height = 0;

  [[nodiscard]] constexpr bool contains(Cell cell) const {
    return cell.x >= 0 && cell.y >= 0 && cell.x < width && cell.y < height;
  }
  [[nodiscard]] constexpr std::size_t area() const {
    return static_cast<std::size_t>(width) * height;
  }
  [[nodiscard]] constexpr std::size_t indexOf(Cell cell) const {
    return static_cast<std::size_t>(cell.y) * width + cell.x;
  }
};

}  // namespace replay::gameplay
