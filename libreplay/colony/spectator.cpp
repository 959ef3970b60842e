#include "colony/spectator.h"

#include "colony/building_actor.h"
#include "colony/colony_model.h"
#include "colony/unit_actor.h"

namespace replay::colony {
namespace {

MapUnit shownOnMap(const World& world, UnitId id) {
  const Unit& unit = world.units.get(id);
  const Legs& legs = world.units.get<Legs>(id);
  const Hands& hands = world.units.get<Hands>(id);
  return {.id = id.value,
          .owner = unit.owner,
          .x = legs.at.x,
          .y = legs.at.y,
          .kind = world.rules.units.nameOf(unit.kind),
          .glyph = world.kindOf(unit).glyph,
          .health = unit.health,
          .activity = mindChart.nameOf(world.units.get<Mind>(id).stack.top()),
          .movement = legChart.nameOf(legs.state),
          .action = handChart.nameOf(hands.state),
          .load = {world.rules.goods.nameOf(hands.goods), hands.load}};
}

MapBuilding shownOnMap(const World& world, BuildingId id) {
  const Building& building = world.buildings.get(id);
  MapBuilding view = {.id = id.value,
                      .owner = building.owner,
                      .x = building.at.x,
                      .y = building.at.y,
                      .kind = world.rules.buildings.nameOf(building.kind),
                      .glyph = world.kindOf(building).glyph,
                      .health = building.health,
                      .state = buildingChart.nameOf(building.state),
                      .finished = building.finished()};
  for (Goods goods = 0; goods < mostGoods; ++goods) {
    if (building.stock[goods] == 0) continue;
    view.stock.push_back({world.rules.goods.nameOf(goods), building.stock[goods]});
  }
  return view;
}

template <typename Pool>
auto viewsOf(const World& world, const Pool& pool, bool onlyChanged) {
  std::vector<decltype(shownOnMap(world, typename Pool::Key{}))> views;
  pool.forEach([&](auto id) {
    if (!onlyChanged || pool.changed(id)) views.push_back(shownOnMap(world, id));
  });
  std::ranges::sort(views, {}, [](const auto& view) { return view.id; });
  return views;
}

}  // namespace

int Spectator::width() const { return model_.world().land.extent().width; }
int Spectator::height() const { return model_.world().land.extent().height; }

MapTerrain Spectator::terrainAt(int x, int y) const {
  const World& world = model_.world();
  const KindIndex kind = world.land.terrainAt(cellAt(x, y));
  const auto& terrain = world.rules.terrain;
  return {terrain.nameOf(kind), terrain[kind].glyph, terrain[kind].solid};
}

std::vector<MapUnit> Spectator::units() const {
  return viewsOf(model_.world(), model_.world().units, false);
}

std::vector<MapBuilding> Spectator::buildings() const {
  return viewsOf(model_.world(), model_.world().buildings, false);
}

std::vector<MapPlayer> Spectator::players() const {
  const World& world = model_.world();
  std::vector<MapPlayer> views;
  for (Seat seat = 1; seat <= world.seats(); ++seat) {
    const Player& player = world.player(seat);
    views.push_back({.seat = seat,
                     .undoLevels = static_cast<int>(player.history.undo.sizes().size()),
                     .redoLevels = static_cast<int>(player.history.redo.sizes().size())});
    for (Goods goods = 0; goods < world.rules.goods.size(); ++goods) {
      views.back().stock.push_back({world.rules.goods.nameOf(goods)});
    }
  }
  world.buildings.forEach([&](BuildingId id) {
    const Building& building = world.buildings.get(id);
    if (!building.finished() || !world.kindOf(building).stores()) return;
    const auto* held = building.stock.begin();
    for (MapGoods& total : views[building.owner - 1].stock) total.amount += *held++;
  });
  return views;
}

int Spectator::seatOf(std::string_view source) const { return model_.world().seatOf(source); }

std::vector<std::string_view> Spectator::buildableKinds() const {
  const auto& kinds = model_.world().rules.buildings;
  std::vector<std::string_view> names;
  for (KindIndex kind = 0; kind < kinds.size(); ++kind) {
    if (kinds[kind].buildable) names.emplace_back(kinds.nameOf(kind));
  }
  return names;
}

MapChanges Spectator::changes() const {
  const World& world = model_.world();
  MapChanges changes{.reset = model_.isNewWorld()};
  for (const UnitId id : world.units.destroyed()) changes.goneUnits.push_back(id.value);
  for (const BuildingId id : world.buildings.destroyed()) changes.goneBuildings.push_back(id.value);
  changes.units = viewsOf(world, world.units, !changes.reset);
  changes.buildings = viewsOf(world, world.buildings, !changes.reset);
  return changes;
}

}  // namespace replay::colony
