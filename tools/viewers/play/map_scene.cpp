#include "play/map_scene.h"

namespace replay::play {

void MapScene::update() {
  MapChanges changes = game->changes();
  if (changes.reset) {
    rebuild();
    return;
  }
  for (const std::uint32_t id : changes.goneUnits) units.erase(id);
  for (const std::uint32_t id : changes.goneBuildings) buildings.erase(id);
  for (const MapUnit& unit : changes.units) units[unit.id] = unit;
  for (const MapBuilding& building : changes.buildings) buildings[building.id] = building;
}

void MapScene::rebuild() {
  width = game->width();
  height = game->height();
  terrain_.clear();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) terrain_.push_back(game->terrainAt(x, y));
  }
  units.clear();
  buildings.clear();
  for (const MapUnit& unit : game->units()) units[unit.id] = unit;
  for (const MapBuilding& building : game->buildings()) buildings[building.id] = building;
}

}  // namespace replay::play
