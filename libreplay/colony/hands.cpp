#include "colony/unit_actor.h"

namespace replay::colony {
namespace {

void rest(UnitActor& unit) { unit.edit<Hands>().dueAt = never; }

void finishTask(UnitActor& unit) {
  unit.restHands();
  unit.wake();
}

/// Null if it is gone or out of reach.
const Building* beside(const UnitActor& unit, BuildingId id) {
  const Building* building = unit.world.buildings.find(id);
  return building != nullptr && distance(building->at, unit.cell()) <= 1 ? building : nullptr;
}

void closeOrder(UnitActor& unit) {
  const OrderId order = unit.get().order;
  unit.world.releaseOrder(unit.id());
  unit.world.dropOrder(order);
}

void lift(UnitActor& unit) {
  World& world = unit.world;
  if (const Building* from = beside(unit, unit.get().from)) {
    Hands& hands = unit.edit<Hands>();
    int amount = unit.kind().carries;
    if (const Order* order = world.orders.find(unit.get().order)) {
      amount = std::min<int>(amount, order->amount);
    }
    if (from->finished() && world.kindOf(*from).yields(hands.goods)) {
      world.ledger.edit(hands.goods).made += amount;
    } else {
      amount = std::min<int>(amount, from->stock[hands.goods]);
      world.buildings.edit(unit.get().from).stock[hands.goods] -= amount;
    }
    hands.load += amount;
    if (amount == 0) closeOrder(unit);
  }
  finishTask(unit);
}

void lower(UnitActor& unit) {
  World& world = unit.world;
  if (beside(unit, unit.get().to) != nullptr) {
    const int load = std::exchange(unit.edit<Hands>().load, 0);
    world.store(unit.get().to, unit.get<Hands>().goods, load);
    unit.announce({Deed::Delivered, unit.get().owner, unit.cell()});
    const OrderId order = unit.get().order;
    if (order && world.orders.get(order).amount > load) {
      world.orders.edit(order).amount -= load;
    } else {
      closeOrder(unit);
    }
  }
  finishTask(unit);
}

void hammer(UnitActor& unit) {
  if (beside(unit, unit.get().to) != nullptr) {
    unit.send({.topic = Topic::Raised, .to = unit.get().to.value});
    closeOrder(unit);
  }
  finishTask(unit);
}

void sendBlow(UnitActor& unit, Topic topic, std::uint32_t to) {
  unit.send(
      {topic, unit.get().owner, static_cast<std::uint16_t>(unit.kind().damage), to, unit.id()});
}

void strike(UnitActor& unit) {
  const UnitId foe = unit.get().foe;
  if (unit.world.units.contains(foe) && distance(unit.world.cellOf(foe), unit.cell()) <= 2) {
    sendBlow(unit, Topic::Attacked, foe.value);
  }
  finishTask(unit);
}

void batter(UnitActor& unit) {
  if (beside(unit, unit.get().to) != nullptr) sendBlow(unit, Topic::Battered, unit.get().to.value);
  finishTask(unit);
}

constexpr std::array<UnitChart<HandState>::Row, 7> handRows = {{
    {"empty", {}, rest},
    {"carrying", {}, rest},
    {"lifting", {}, lift},
    {"lowering", {}, lower},
    {"hammering", {}, hammer},
    {"striking", {}, strike},
    {"battering", {}, batter},
}};

}  // namespace

constexpr UnitChart<HandState> handChart(handRows);

void UnitActor::handle(HandState task, int ticks) {
  thinkAt(never);
  if (handsBusy()) return;
  Hands& hands = edit<Hands>();
  hands.state = task;
  hands.dueAt = after(ticks);
}

void UnitActor::restHands() {
  if (!handsBusy()) return;
  Hands& hands = edit<Hands>();
  hands.state = hands.load > 0 ? HandState::Carrying : HandState::Empty;
  hands.dueAt = never;
}

}  // namespace replay::colony
