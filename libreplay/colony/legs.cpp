#include "colony/unit_actor.h"

namespace replay::colony {
namespace {

void stand(UnitActor& unit) { unit.edit<Legs>().dueAt = never; }

void stopAndTell(UnitActor& unit) {
  unit.halt();
  unit.wake();
}

void reportNoWay(UnitActor& unit) {
  Legs& legs = unit.edit<Legs>();
  legs.state = LegState::Blocked;
  legs.dueAt = never;
  unit.wake();
}

void plan(UnitActor& unit) {
  const std::optional<int> steps =
      unit.world.routes.plan(unit.cell(), unit.get<Legs>().goal, unit.world.trails[unit.slot]);
  if (!steps) return reportNoWay(unit);
  Legs& legs = unit.edit<Legs>();
  legs.state = LegState::Walking;
  legs.stepsLeft = *steps;
  legs.dueAt = unit.after(unit.kind().pace);
}

void walk(UnitActor& unit) {
  World& world = unit.world;
  const Cell next =
      world.routes.nextStep(unit.cell(), unit.get<Legs>().goal, world.trails[unit.slot]);
  if (next == unit.cell()) return reportNoWay(unit);
  world.moveUnit(unit.slot, next);
  Legs& legs = unit.edit<Legs>();
  --legs.stepsLeft;
  legs.dueAt = unit.after(unit.kind().pace + world.rules.terrain[world.land.terrainAt(next)].delay);
  if (world.hasTrap(next) && world.ownerOf(next) != unit.get().owner) {
    unit.send({.topic = Topic::Trodden, .to = world.buildingAt(next).value, .unit = unit.id()});
  }
  if (distance(next, legs.goal) <= legs.closeness) stopAndTell(unit);
}

void recover(UnitActor& unit) {
  unit.edit<Legs>().state = LegState::Standing;
  stopAndTell(unit);
}

bool replan(UnitActor& unit, const Message& message) {
  if (message.topic != Topic::WayChanged) return false;
  unit.edit<Legs>().state = LegState::Planning;
  return true;
}

bool stumble(UnitActor& unit, const Message& message) {
  if (message.topic != Topic::Stunned) return false;
  Legs& legs = unit.edit<Legs>();
  legs.state = LegState::Stunned;
  legs.dueAt = unit.after(message.amount);
  return true;
}

constexpr std::array<UnitChart<LegState>::Row, 6> legRows = {{
    {"standing", LegState::Free, stand},
    {"planning", LegState::Free, plan},
    {"walking", LegState::Free, walk, replan},
    {"blocked", LegState::Free, stand},
    {"stunned", {}, recover},
    {"free", {}, nullptr, stumble},
}};

}  // namespace

constexpr UnitChart<LegState> legChart(legRows);

Progress UnitActor::approach(Cell goal, int closeness) {
  const Legs& legs = get<Legs>();
  const bool arrived = distance(legs.at, goal) <= closeness;
  const bool blocked = legs.state == LegState::Blocked && legs.goal == goal;
  if (arrived || blocked || !world.land.contains(goal)) {
    halt();
    return arrived ? Progress::Arrived : Progress::NoWay;
  }
  thinkAt(never);
  const bool onItsWay = legs.dueAt != never && legs.goal == goal && legs.closeness == closeness;
  if (onItsWay || legs.state == LegState::Stunned) return Progress::Going;
  edit<Legs>() = {.at = legs.at,
                  .goal = goal,
                  .dueAt = after(1),
                  .closeness = static_cast<std::uint8_t>(closeness),
                  .state = LegState::Planning};
  return Progress::Going;
}

void UnitActor::halt() {
  const Legs& legs = get<Legs>();
  if (legs.state == LegState::Stunned || legs.state == LegState::Standing) return;
  edit<Legs>() = {.at = legs.at, .goal = legs.at};
}

}  // namespace replay::colony
