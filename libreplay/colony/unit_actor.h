#pragma once

#include "colony/world.h"

namespace replay::colony {

enum class Progress : std::uint8_t { Arrived, Going, NoWay };

/// Drives a unit by three concurrent machines. The mind gives the legs and the hands something to
/// do and sleeps, and they wake it when they are done. A state of the mind works out its next move
/// afresh each time, so it can be interrupted anywhere.
class UnitActor : public Actor {
 public:
  UnitActor(World& inWorld, std::uint32_t inSlot)
      : Actor(inWorld.stage), world(inWorld), slot(inSlot) {}

  World& world;
  const std::uint32_t slot;

  [[nodiscard]] UnitId id() const { return world.units.idAt(slot); }
  template <typename Component = Unit>
  [[nodiscard]] const Component& get() const {
    return world.units.column<Component>()[slot];
  }
  template <typename Component = Unit>
  Component& edit() {
    return world.units.column<Component>().edit(slot);
  }
  [[nodiscard]] const UnitKind& kind() const { return world.kindOf(get()); }
  [[nodiscard]] Cell cell() const { return get<Legs>().at; }
  [[nodiscard]] Cell homeCell() const { return world.cellOf(get().home); }

  // The mind.
  void thinkAt(Time time) { edit<Mind>().dueAt = time; }
  void wake() { thinkAt(now()); }
  /// Replaces the current state.
  void become(MindState state);
  /// Pushes a state, and pops it.
  void interrupt(MindState state);
  void resume();
  /// Forgets all that it was doing.
  void restart(MindState state);

  // The legs.
  /// While it is Going the mind sleeps.
  Progress approach(Cell goal, int closeness);
  void halt();

  // The hands.
  [[nodiscard]] bool handsBusy() const { return get<Hands>().state > HandState::Carrying; }
  /// Does nothing new if they are busy. The mind sleeps.
  void handle(HandState task, int ticks);
  void restHands();
};

template <typename State>
using UnitChart = gameplay::StateChart<State, UnitActor, Message>;

extern const UnitChart<MindState> mindChart;
extern const UnitChart<LegState> legChart;
extern const UnitChart<HandState> handChart;

}  // namespace replay::colony
