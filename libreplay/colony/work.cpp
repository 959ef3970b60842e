#include "colony/mind_states.h"

namespace replay::colony::mind {
namespace {

constexpr int retryTicks = 20;
constexpr int mealHealing = 10;

bool takeOrder(UnitActor& unit, Area camp) {
  World& world = unit.world;
  const OrderId id = world.nearestOrder(camp, unit.cell(), [&](const Order& order) {
    const Cell from = world.cellOf(order.from);
    return !order.worker && world.routes.stepsBetween(unit.cell(), from) &&
           world.routes.stepsBetween(from, world.cellOf(order.to));
  });
  if (!id) return false;
  Order& order = world.orders.edit(id);
  order.worker = unit.id();
  Unit& worker = unit.edit();
  worker.order = id;
  worker.from = order.from;
  worker.to = order.to;
  unit.edit<Hands>().goods = order.goods;
  unit.become(order.purpose == Purpose::Labour ? MindState::Labouring : MindState::Fetching);
  return true;
}

bool goGathering(UnitActor& unit, Area camp) {
  World& world = unit.world;
  const int x = unit.random().between(camp.least.x, camp.most.x);
  const Cell whim = cellAt(x, unit.random().between(camp.least.y, camp.most.y));
  const BuildingId source = world.nearestBuilding(camp, whim, [&](const Building& building) {
    return building.finished() && world.kindOf(building).role == BuildingRole::Source;
  });
  if (!source) return false;
  Unit& worker = unit.edit();
  worker.from = source;
  worker.to = worker.home;
  if (unit.random().oneIn(2)) {
    worker.to = world.nearestBuilding(camp, world.cellOf(source), [&](const Building& building) {
      return building.finished() && world.kindOf(building).stores();
    });
  }
  unit.edit<Hands>().goods = world.kindOf(world.buildings.get(source)).makes;
  unit.become(MindState::Fetching);
  return true;
}

void giveUp(UnitActor& unit) {
  unit.restart(MindState::Idle);
  unit.thinkAt(unit.after(retryTicks));
}

/// Returns the building once the unit is there.
const Building* visit(UnitActor& unit, BuildingId id, int closeness) {
  const Building* building = unit.world.buildings.find(id);
  if (building == nullptr) {
    unit.restart(MindState::Idle);
    return nullptr;
  }
  const Progress progress = unit.approach(building->at, closeness);
  if (progress == Progress::NoWay) giveUp(unit);
  return progress == Progress::Arrived ? building : nullptr;
}

}  // namespace

void seekWork(UnitActor& unit) {
  const Area camp = unit.world.land.campAround(unit.homeCell());
  // Only a save that was edited has an idle worker with an order.
  if (unit.get().order) unit.world.releaseOrder(unit.id());
  if (unit.get<Hands>().load > 0) {
    unit.edit().to = unit.get().home;
    return unit.become(MindState::Delivering);
  }
  const bool hasPlan = camp.contains(unit.cell())
                           ? takeOrder(unit, camp) || goGathering(unit, camp)
                           : unit.approach(unit.homeCell(), 1) == Progress::Going;
  if (hasPlan) return;
  unit.halt();
  unit.thinkAt(unit.after(retryTicks));
}

void fetch(UnitActor& unit) {
  if (unit.get<Hands>().load > 0) return unit.become(MindState::Delivering);
  if (const Building* from = visit(unit, unit.get().from, 1)) {
    const BuildingKind& kind = unit.world.kindOf(*from);
    unit.handle(HandState::Lifting,
                kind.role == BuildingRole::Source ? kind.period : handlingTicks);
  }
}

void deliver(UnitActor& unit) {
  if (unit.get<Hands>().load == 0) {
    return unit.become(unit.get().order ? MindState::Fetching : MindState::Idle);
  }
  if (goesToEat(unit)) return;
  if (visit(unit, unit.get().to, 1) != nullptr) unit.handle(HandState::Lowering, handlingTicks);
}

void labour(UnitActor& unit) {
  if (const Building* site = visit(unit, unit.get().to, 1)) {
    unit.handle(HandState::Hammering, unit.world.kindOf(*site).work);
  }
}

bool goesToEat(UnitActor& unit) {
  if (!unit.reached(unit.get().hungryAt)) return false;
  unit.interrupt(MindState::Eating);
  return true;
}

void eat(UnitActor& unit) {
  const Progress progress = unit.approach(unit.homeCell(), 1);
  if (progress == Progress::Going) return;
  Stock meal{};
  meal[food] = 1;
  if (progress == Progress::Arrived && unit.world.pay(unit.get().home, meal)) {
    heal(unit, mealHealing);
  }
  unit.edit().hungryAt = unit.after(unit.world.rules.hungerEvery);
  unit.resume();
}

}  // namespace replay::colony::mind
