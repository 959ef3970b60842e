#include "play/colony_scene.h"

namespace replay::play {

void ColonyScene::update() {
  colony::Changes changes = colony.changes();
  if (changes.reset) {
    rebuild();
    return;
  }
  for (const std::uint32_t id : changes.goneUnits) units.erase(id);
  for (const std::uint32_t id : changes.goneBuildings) buildings.erase(id);
  for (const colony::UnitView& unit : changes.units) units[unit.id] = unit;
  for (const colony::BuildingView& building : changes.buildings) buildings[building.id] = building;
}

void ColonyScene::rebuild() {
  width = colony.width();
  height = colony.height();
  terrain_.clear();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) terrain_.push_back(colony.terrainAt(x, y));
  }
  units.clear();
  buildings.clear();
  for (const colony::UnitView& unit : colony.units()) units[unit.id] = unit;
  for (const colony::BuildingView& building : colony.buildings()) buildings[building.id] = building;
}

}  // namespace replay::play
