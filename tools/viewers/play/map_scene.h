#pragma once

#include <map>

#include "core/game_map.h"

namespace replay::play {

/// A copy of a game's map for drawing. Each step updates only what changed.
class MapScene {
 public:
  explicit MapScene(std::unique_ptr<GameMap> map) : game(std::move(map)) { rebuild(); }

  /// Applies the changes of the last step.
  void update();
  /// Copies the whole map again.
  void rebuild();

  [[nodiscard]] const MapTerrain& terrainAt(int x, int y) const {
    return terrain_[static_cast<std::size_t>(y) * width + x];
  }

  const std::unique_ptr<const GameMap> game;
  int width = 0;
  int height = 0;
  std::map<std::uint32_t, MapUnit> units;
  std::map<std::uint32_t, MapBuilding> buildings;

 private:
  std::vector<MapTerrain> terrain_;
};

}  // namespace replay::play
