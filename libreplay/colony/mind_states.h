#pragma once

// What a unit does in each state of its mind. mind.cpp has the chart.

#include "colony/unit_actor.h"

namespace replay::colony::mind {

constexpr int handlingTicks = 5;
/// Between two looks around, for a unit that is waiting or on the watch.
constexpr int glanceTicks = 10;

// work.cpp
void seekWork(UnitActor& unit);
void fetch(UnitActor& unit);
void deliver(UnitActor& unit);
void labour(UnitActor& unit);
void eat(UnitActor& unit);
/// Breaks off for a meal if one is due.
bool goesToEat(UnitActor& unit);

// combat.cpp
void keepWatch(UnitActor& unit);
void fight(UnitActor& unit);
void flee(UnitActor& unit);
void raid(UnitActor& unit);
void leave(UnitActor& unit);
void engage(UnitActor& unit, UnitId foe);
bool answerAttack(UnitActor& unit, const Message& message);
bool breakIfWeak(UnitActor& unit, const Message& message);
void takeHit(UnitActor& unit, const Message& message);
void heal(UnitActor& unit, int amount);

}  // namespace replay::colony::mind
