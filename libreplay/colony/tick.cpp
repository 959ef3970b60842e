#include "colony/tick.h"

#include "colony/building_actor.h"
#include "colony/unit_actor.h"
#include "core/intrinsics.h"

namespace replay::colony {
namespace {

void deliver(World& world, const Message& message) {
  if (message.topic >= Topic::Battered) {
    if (!world.buildings.contains({message.to})) return;
    BuildingActor building(world, {message.to});
    buildingChart.deliver(building.get().state, building, message);
  } else if (const UnitId id{message.to}; world.units.contains(id)) {
    UnitActor unit(world, id.slot());
    legChart.deliver(unit.get<Legs>().state, unit, message);
    mindChart.deliver(unit.get<Mind>().stack.top(), unit, message);
  }
}

void prefetch(World& world, std::uint32_t slot) {
  const Legs& legs = world.units.column<Legs>()[slot];
  replay::prefetch(&world.units.column()[slot]);
  replay::prefetch(&world.trails[slot]);
  replay::prefetch(&world.land.terrainAt(legs.at));
  if (legs.state == LegState::Planning) world.routes.prefetch(legs.at, legs.goal);
}

/// Empty slots are never due. The mind is last, as it may end its unit.
void updateUnits(World& world) {
  const Time now = world.stage.now;
  const Legs* legs = &world.units.column<Legs>()[0];
  const Hands* hands = &world.units.column<Hands>()[0];
  const Mind* minds = &world.units.column<Mind>()[0];

  // No unit can make another due. Finding a batch first lets its data arrive from memory together.
  constexpr std::uint32_t batch = 256;
  std::array<std::uint32_t, batch> found;
  for (std::uint32_t first = 1; first < world.units.slots(); first += batch) {
    const std::uint32_t end = std::min(first + batch, world.units.slots());
    std::size_t count = 0;
    for (std::uint32_t slot = first; slot < end; ++slot) {
      found[count] = slot;
      count += std::min({legs[slot].dueAt, hands[slot].dueAt, minds[slot].dueAt}) <= now ? 1 : 0;
    }
    const auto due = std::span(found).first(count);
    if (world.units.slots() > batch) {
      for (const std::uint32_t slot : due) prefetch(world, slot);
    }
    for (const std::uint32_t slot : due) {
      UnitActor unit(world, slot);
      if (legs[slot].dueAt <= now) legChart.update(legs[slot].state, unit);
      if (hands[slot].dueAt <= now) handChart.update(hands[slot].state, unit);
      if (minds[slot].dueAt <= now) mindChart.update(minds[slot].stack.top(), unit);
    }
  }
}

void updateBuildings(World& world) {
  for (std::uint32_t slot = 1; slot < world.buildings.slots(); ++slot) {
    const Building& building = world.buildings.column()[slot];
    if (building.dueAt > world.stage.now) continue;
    BuildingActor actor(world, world.buildings.idAt(slot));
    buildingChart.update(building.state, actor);
  }
}

void warnWalkers(World& world) {
  world.units.forEach([&](UnitId id) {
    const Legs& legs = world.units.get<Legs>(id);
    if (legs.state == LegState::Walking &&
        world.routes.stepsBetween(legs.at, legs.goal) != legs.stepsLeft) {
      world.stage.send({.topic = Topic::WayChanged, .to = id.value});
    }
  });
}

}  // namespace

std::span<const Message> beginTick(World& world) {
  world.units.beginTick();
  world.buildings.beginTick();
  world.orders.beginTick();
  return world.stage.beginTick();
}

void runActors(World& world, std::span<const Message> mail) {
  for (const Message& message : mail) deliver(world, message);
  updateUnits(world);
  updateBuildings(world);
  if (std::exchange(world.wallsChanged, false)) warnWalkers(world);
}

}  // namespace replay::colony
