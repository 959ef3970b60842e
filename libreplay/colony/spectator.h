#pragma once

#include "core/game_map.h"

namespace replay::colony {

class ColonyModel;

/// Shows a colony to the viewers as a map. A unit's activity, movement and action are the current
/// states of its mind, legs and hands.
class Spectator final : public GameMap {
 public:
  explicit Spectator(const ColonyModel& model) : model_(model) {}

  [[nodiscard]] int width() const override;
  [[nodiscard]] int height() const override;
  [[nodiscard]] MapTerrain terrainAt(int x, int y) const override;
  [[nodiscard]] std::vector<MapUnit> units() const override;
  [[nodiscard]] std::vector<MapBuilding> buildings() const override;
  /// A player's stock is what its finished halls and stockpiles hold.
  [[nodiscard]] std::vector<MapPlayer> players() const override;
  [[nodiscard]] int seatOf(std::string_view source) const override;
  [[nodiscard]] std::vector<std::string_view> buildableKinds() const override;
  [[nodiscard]] MapChanges changes() const override;

 private:
  const ColonyModel& model_;
};

}  // namespace replay::colony
