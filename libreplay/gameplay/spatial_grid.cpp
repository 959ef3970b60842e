#include "gameplay/spatial_grid.h"

namespace replay::gameplay {

SpatialGrid::SpatialGrid(Extent map, int shift, std::uint32_t capacity)
    : shift_(shift),
      buckets_{((map.width - 1) >> shift) + 1, ((map.height - 1) >> shift) + 1},
      heads_(buckets_.area()),
      links_(capacity + 1) {}

std::uint32_t& SpatialGrid::headAt(Cell cell) {
  return heads_[buckets_.indexOf(cellAt(cell.x >> shift_, cell.y >> shift_))];
}

void SpatialGrid::insert(std::uint32_t slot, Cell cell) {
  std::uint32_t& head = headAt(cell);
  links_[slot] = {.previous = 0, .next = head};
  links_[head].previous = slot;
  head = slot;
}

void SpatialGrid::remove(std::uint32_t slot, Cell cell) {
  const Link link = links_[slot];
  links_[link.next].previous = link.previous;
  (link.previous == 0 ? headAt(cell) : links_[link.previous].next) = link.next;
}

}  // namespace replay::gameplay
