#include "colony/land.h"

namespace replay::colony {
namespace {

constexpr gameplay::Extent laneSpacing = {4, 3};

KindIndex drawTerrain(const Rules& rules, gameplay::Random& random) {
  int total = 0;
  for (KindIndex kind = 0; kind < rules.terrain.size(); ++kind) total += rules.terrain[kind].share;
  int draw = static_cast<int>(random.below(total));
  for (KindIndex kind = 0; kind < rules.terrain.size(); ++kind) {
    draw -= rules.terrain[kind].share;
    if (draw < 0) return kind;
  }
  return openGround;
}

}  // namespace

Land::Land(const Rules& rules, std::uint64_t seed, int camps) : seed_(seed), camps_(camps) {
  while (columns_ * columns_ < camps) ++columns_;
  extent_ = {columns_ * campSize.width, (camps + columns_ - 1) / columns_ * campSize.height};
  terrain_.resize(extent_.area(), openGround);

  gameplay::Random random{gameplay::mix(seed, 0)};
  const auto fillPatch = [&](Cell crossing, Area camp) {
    const KindIndex kind = drawTerrain(rules, random);
    if (kind == openGround) return;
    for (int y = 1; y < laneSpacing.height; ++y) {
      for (int x = 1; x < laneSpacing.width; ++x) {
        const Cell cell = crossing + cellAt(x, y);
        if (camp.contains(cell) && !random.oneIn(4)) terrain_[extent_.indexOf(cell)] = kind;
      }
    }
  };
  for (int camp = 0; camp < camps; ++camp) {
    const Area area = areaOf(camp);
    for (int y = area.least.y; y <= area.most.y; y += laneSpacing.height) {
      for (int x = area.least.x; x <= area.most.x; x += laneSpacing.width) {
        fillPatch(cellAt(x, y), area);
      }
    }
  }
}

Area Land::areaOf(int camp) const {
  const Cell least = cellAt(camp % columns_ * campSize.width, camp / columns_ * campSize.height);
  return {least, least + cellAt(campSize.width - 1, campSize.height - 1)};
}

bool Land::isLane(Cell cell) {
  return cell.x % campSize.width % laneSpacing.width == 0 ||
         cell.y % campSize.height % laneSpacing.height == 0;
}

}  // namespace replay::colony
