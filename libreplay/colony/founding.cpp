#include "colony/world.h"

namespace replay::colony {
namespace {

/// Leaves the lanes mostly free, however many kinds a config adds.
constexpr int mostBuildingsAtStart = 40;

BuildingId raise(World& world, KindIndex kind, Cell at) {
  const BuildingId id = world.addSite(kind, at);
  world.finish(id);
  world.grant(id, world.rules.buildings[kind].stock);
  return id;
}

Cell drawPlot(World& world, Area camp) {
  while (true) {
    const int x = world.stage.random.between(camp.least.x + 6, camp.most.x - 4);
    const Cell cell = cellAt(x, world.stage.random.between(camp.least.y + 2, camp.most.y - 2));
    if (Land::isLane(cell) && !world.buildingAt(cell)) return cell;
  }
}

void foundCamp(World& world, int camp, int workers) {
  const Rules& rules = world.rules;
  const Area area = world.land.areaOf(camp);
  const Cell centre = area.least + cellAt(world.stage.random.between(16, 22), 9);
  const BuildingId hall = raise(world, rules.hall, centre);
  world.buildings.edit(hall).raidAt =
      world.stage.random.between(rules.raidEvery / 2, rules.raidEvery);
  int raised = 0;
  for (KindIndex kind = 0; kind < rules.buildings.size(); ++kind) {
    const int wanted = kind == rules.hall ? 0 : rules.buildings[kind].atStart;
    for (int count = 0; count < wanted && raised < mostBuildingsAtStart; ++count, ++raised) {
      raise(world, kind, drawPlot(world, area));
    }
  }
  for (int count = 0; count < workers; ++count) {
    world.addUnit(founderKind, hall, drawPlot(world, area));
  }
}

}  // namespace

std::unique_ptr<World> foundWorld(const Rules& rules, std::uint64_t seed) {
  const int camps = std::max(rules.players, (rules.workers + workersPerCamp - 1) / workersPerCamp);
  auto world = std::make_unique<World>(rules, seed, camps, rules.players);
  world->stage.random.state = seed;
  for (int camp = 0; camp < camps; ++camp) {
    foundCamp(*world, camp, rules.workers / camps + (camp < rules.workers % camps ? 1 : 0));
  }
  world->wallsChanged = false;
  return world;
}

}  // namespace replay::colony
