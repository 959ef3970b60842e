#pragma once

#include <map>

#include "colony/spectator.h"

namespace replay::play {

/// The colony as it is shown: a copy that the model's changes keep up to date.
class ColonyScene {
 public:
  explicit ColonyScene(const Model& model) : colony(model) { rebuild(); }

  void update();
  void rebuild();

  [[nodiscard]] const colony::TerrainView& terrainAt(int x, int y) const {
    return terrain_[static_cast<std::size_t>(y) * width + x];
  }

  const colony::Spectator colony;
  int width = 0;
  int height = 0;
  std::map<std::uint32_t, colony::UnitView> units;
  std::map<std::uint32_t, colony::BuildingView> buildings;

 private:
  std::vector<colony::TerrainView> terrain_;
};

}  // namespace replay::play
