#pragma once

#include "colony/world.h"

namespace replay::colony {

/// Drives a building.
class BuildingActor : public Actor {
 public:
  BuildingActor(World& inWorld, BuildingId building)
      : Actor(inWorld.stage), world(inWorld), id(building) {}

  World& world;
  const BuildingId id;

  [[nodiscard]] const Building& get() const { return world.buildings.get(id); }
  Building& edit() { return world.buildings.edit(id); }
  [[nodiscard]] const BuildingKind& kind() const { return world.kindOf(get()); }

  /// Enters `state`, whose update comes after `ticks`.
  void become(BuildingState state, int ticks) {
    edit().state = state;
    edit().dueAt = after(ticks);
  }
};

using BuildingChart = gameplay::StateChart<BuildingState, BuildingActor, Message>;
extern const BuildingChart buildingChart;

}  // namespace replay::colony
