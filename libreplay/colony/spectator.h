#pragma once

// Read-only access to a colony, for whatever shows it. Names and glyphs are printable text, and
// last until the model is started again.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "replay/model.h"

namespace replay::colony {

class ColonyModel;

struct TerrainView {
  std::string_view kind;
  char glyph = ' ';
  bool solid = false;
};

struct AmountView {
  std::string_view goods;
  int amount = 0;

  friend bool operator==(const AmountView&, const AmountView&) = default;
};

struct UnitView {
  std::uint32_t id = 0;
  int owner = 0;  ///< A seat, or 0 for a raider.
  int x = 0;
  int y = 0;
  std::string_view kind;
  char glyph = ' ';
  int health = 0;
  std::string_view mind;  ///< The current states of its three machines.
  std::string_view legs;
  std::string_view hands;
  AmountView load;

  friend bool operator==(const UnitView&, const UnitView&) = default;
};

struct BuildingView {
  std::uint32_t id = 0;
  int owner = 0;
  int x = 0;
  int y = 0;
  std::string_view kind;
  char glyph = ' ';
  int health = 0;
  std::string_view state;
  bool finished = false;
  std::vector<AmountView> stock;  ///< Only what it has.

  friend bool operator==(const BuildingView&, const BuildingView&) = default;
};

struct PlayerView {
  int seat = 0;
  std::vector<AmountView> stock;  ///< Of all goods, in its halls and stockpiles.
  std::string said;               ///< Its last chat line.
  int undoLevels = 0;
  int redoLevels = 0;
};

/// What the last step did. Remove what is gone, then add or replace the rest by id.
struct Changes {
  /// After a start or a load. Forget everything, the terrain too: all objects are listed.
  bool reset = false;
  std::vector<std::uint32_t> goneUnits;
  std::vector<std::uint32_t> goneBuildings;
  std::vector<UnitView> units;
  std::vector<BuildingView> buildings;
};

/// Borrows a model, which must have been started before anything is asked.
class Spectator {
 public:
  /// Throws Error (Incompatible) if `model` is not one of colony::factory()'s.
  explicit Spectator(const Model& model);
  [[nodiscard]] static bool canWatch(const Model& model);

  [[nodiscard]] int width() const;
  [[nodiscard]] int height() const;
  /// The cell must be on the map.
  [[nodiscard]] TerrainView terrainAt(int x, int y) const;
  /// Sorted by id.
  [[nodiscard]] std::vector<UnitView> units() const;
  [[nodiscard]] std::vector<BuildingView> buildings() const;
  [[nodiscard]] std::vector<PlayerView> players() const;
  /// The seat for which a source of this name plays.
  [[nodiscard]] int seatOf(std::string_view source) const;
  /// The kinds that a build command may name.
  [[nodiscard]] std::vector<std::string_view> buildableKinds() const;

  /// For a retained view, which must ask after every start, load and step.
  [[nodiscard]] Changes changes() const;

 private:
  const ColonyModel& model_;
};

}  // namespace replay::colony
