#include "colony/mind_states.h"

namespace replay::colony::mind {
namespace {

constexpr int swingTicks = 10;
constexpr int chaseTicks = 400;
constexpr int shelterHealing = 10;

bool isRaider(const UnitActor& unit) { return unit.get().owner == raiders; }

bool leftWeak(const UnitActor& unit, const Message& blow) {
  return unit.get().health - blow.amount <= unit.kind().health / 3;
}

/// Raiders and players look out for each other. Players fight only when they are told to.
bool spotsFoe(UnitActor& unit) {
  const World& world = unit.world;
  const UnitId foe = world.nearestUnit(unit.cell(), unit.kind().sight, [&](UnitId other) {
    return (world.units.get(other).owner == raiders) != isRaider(unit);
  });
  if (foe) engage(unit, foe);
  return static_cast<bool>(foe);
}

void callForHelp(UnitActor& unit, UnitId foe) {
  const World& world = unit.world;
  const UnitId helper = world.nearestUnit(unit.cell(), 2 * unit.kind().sight, [&](UnitId other) {
    return other != unit.id() && world.units.get(other).owner == unit.get().owner &&
           mindChart.isIn(world.units.get<Mind>(other).stack.top(), MindState::Peaceful);
  });
  if (helper) unit.send({.topic = Topic::Hunt, .to = helper.value, .unit = foe});
}

/// Makes for the nearest wall that it can get at. False if there is none.
bool breach(UnitActor& unit) {
  World& world = unit.world;
  const auto footOf = [&](Cell wall) {
    for (const Cell direction : gameplay::directions) {
      const Cell foot = wall + direction;
      if (world.isOpen(foot) && world.routes.stepsBetween(foot, unit.cell())) return foot;
    }
    return nowhere;
  };
  const BuildingId wall = world.nearestBuilding(
      world.land.campAround(unit.homeCell()), unit.homeCell(), [&](const Building& building) {
        return !world.isOpen(building.at) && footOf(building.at) != nowhere;
      });
  if (!wall) return false;
  unit.edit().to = wall;
  const Progress progress = unit.approach(footOf(world.cellOf(wall)), 0);
  if (progress == Progress::Arrived) unit.handle(HandState::Battering, swingTicks);
  return progress != Progress::NoWay;
}

void plunder(UnitActor& unit) {
  const Stock& stock = unit.world.buildings.get(unit.get().home).stock;
  const auto richest = static_cast<Goods>(std::ranges::max_element(stock) - stock.begin());
  if (stock[richest] == 0) return unit.restart(MindState::Leaving);
  unit.edit().from = unit.get().home;
  unit.edit<Hands>().goods = richest;
  unit.handle(HandState::Lifting, 4 * handlingTicks);
}

}  // namespace

void heal(UnitActor& unit, int amount) {
  unit.edit().health = std::min(unit.get().health + amount, unit.kind().health);
}

void engage(UnitActor& unit, UnitId foe) {
  if (!unit.world.units.contains(foe)) return;
  unit.edit().foe = foe;
  if (unit.get<Legs>().state == LegState::Blocked) unit.halt();
  if (!isRaider(unit)) unit.edit().givesUpAt = unit.after(chaseTicks);
  if (mindChart.isIn(unit.get<Mind>().stack.top(), MindState::Peaceful)) {
    unit.interrupt(MindState::Fighting);
  } else if (unit.get<Mind>().stack.top() == MindState::Fleeing) {
    unit.become(MindState::Fighting);
  }
}

bool answerAttack(UnitActor& unit, const Message& message) {
  if (message.topic != Topic::Attacked) return false;
  const bool byFoe = message.seat != unit.get().owner && unit.world.units.contains(message.unit);
  if (byFoe) callForHelp(unit, message.unit);
  if (leftWeak(unit, message)) {
    isRaider(unit) ? unit.restart(MindState::Leaving) : unit.interrupt(MindState::Fleeing);
  } else if (byFoe) {
    engage(unit, message.unit);
  }
  return false;
}

bool breakIfWeak(UnitActor& unit, const Message& message) {
  if (message.topic == Topic::Attacked && leftWeak(unit, message)) {
    isRaider(unit) ? unit.restart(MindState::Leaving) : unit.become(MindState::Fleeing);
  }
  return false;
}

void takeHit(UnitActor& unit, const Message& message) {
  const Unit& victim = unit.get();
  if (victim.health > message.amount) {
    unit.edit().health -= message.amount;
    return;
  }
  if (message.seat != victim.owner) unit.announce({Deed::Defeated, message.seat, unit.cell()});
  if (!isRaider(unit)) {
    unit.announce({Deed::Died, victim.owner, unit.cell()});
    Building& hall = unit.world.buildings.edit(victim.home);
    victim.recruited ? --hall.recruits : ++hall.vacancies;
  }
  unit.world.removeUnit(unit.id());
}

void keepWatch(UnitActor& unit) {
  if (spotsFoe(unit)) return;
  const bool posted = unit.get().post != nowhere;
  unit.approach(posted ? unit.get().post : unit.homeCell(), posted ? 0 : 2);
  unit.thinkAt(unit.after(glanceTicks));
}

void fight(UnitActor& unit) {
  const UnitId foe = unit.get().foe;
  if (unit.world.units.contains(foe) && !unit.reached(unit.get().givesUpAt)) {
    const Cell target = unit.world.cellOf(foe);
    const int gap = distance(unit.cell(), target);
    // Each new goal costs a search, so a distant foe has to stray far to be worth one.
    const Legs& legs = unit.get<Legs>();
    const bool onCourse = legs.dueAt != never && 2 * distance(legs.goal, target) <= gap;
    const bool escaped = isRaider(unit) && gap > 2 * unit.kind().sight;
    const bool cutOff = legs.state == LegState::Blocked;
    if (!escaped && !cutOff) {
      if (!onCourse) unit.approach(target, 2);
      if (gap <= 4) unit.handle(HandState::Striking, swingTicks);
      return unit.thinkAt(unit.after(glanceTicks));
    }
  }
  unit.edit().foe = {};
  unit.halt();
  unit.resume();
  unit.thinkAt(unit.after(glanceTicks));
}

void flee(UnitActor& unit) {
  const Progress progress = unit.approach(unit.homeCell(), 1);
  if (progress == Progress::Going) return;
  if (progress == Progress::Arrived) heal(unit, shelterHealing);
  unit.edit().foe = {};
  unit.resume();
}

void raid(UnitActor& unit) {
  if (unit.get<Hands>().load > 0 || unit.reached(unit.get().givesUpAt)) {
    return unit.restart(MindState::Leaving);
  }
  if (unit.handsBusy()) return unit.thinkAt(never);
  const Progress progress = unit.approach(unit.homeCell(), 1);
  if (progress == Progress::Arrived) return plunder(unit);
  if (progress == Progress::NoWay) {
    if (!breach(unit)) unit.restart(MindState::Leaving);
  } else if (unit.get<Legs>().state != LegState::Walking || !spotsFoe(unit)) {
    unit.thinkAt(unit.after(glanceTicks));
  }
}

void leave(UnitActor& unit) {
  if (unit.approach(unit.get().post, 0) != Progress::Going) unit.world.removeUnit(unit.id());
}

}  // namespace replay::colony::mind
