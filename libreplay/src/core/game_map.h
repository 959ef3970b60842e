#pragma once

// How the viewers draw a game as a map without linking that game: a grid of terrain, with units and
// buildings on it. A Model opts in by also deriving from MapProvider. The state's schema is not
// enough for this, because terrain and glyphs follow from the seed and the rules and are not saved.

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "replay/model.h"

namespace replay {

struct MapTerrain {
  std::string_view kind;
  char glyph = ' ';
  bool solid = false;
};

struct MapGoods {
  std::string_view goods;
  int amount = 0;

  friend bool operator==(const MapGoods&, const MapGoods&) = default;
};

struct MapUnit {
  std::uint32_t id = 0;  ///< Never 0.
  int owner = 0;         ///< A player's seat, or 0 for a unit that is hostile to all players.
  int x = 0;
  int y = 0;
  std::string_view kind;
  char glyph = ' ';
  int health = 0;
  std::string_view activity;  ///< What it is doing, such as "delivering".
  std::string_view movement;  ///< How it is moving, such as "walking".
  std::string_view action;    ///< What it does on the spot, such as "striking".
  MapGoods load;              ///< What it carries.

  friend bool operator==(const MapUnit&, const MapUnit&) = default;
};

struct MapBuilding {
  std::uint32_t id = 0;  ///< Never 0.
  int owner = 0;
  int x = 0;
  int y = 0;
  std::string_view kind;
  char glyph = ' ';
  int health = 0;
  std::string_view state;
  bool finished = false;
  std::vector<MapGoods> stock;  ///< Goods that it has none of are left out.

  friend bool operator==(const MapBuilding&, const MapBuilding&) = default;
};

struct MapPlayer {
  int seat = 0;                 ///< Players are numbered from 1.
  std::vector<MapGoods> stock;  ///< The player's total of every kind of goods.
  int undoLevels = 0;
  int redoLevels = 0;
};

/// What the last step changed. Remove what is gone, then add or replace the rest by id.
struct MapChanges {
  /// The game was started or loaded: all objects are listed, and the terrain must be read again.
  bool reset = false;
  std::vector<std::uint32_t> goneUnits;
  std::vector<std::uint32_t> goneBuildings;
  std::vector<MapUnit> units;
  std::vector<MapBuilding> buildings;
};

/// Read-only access to a model's current state. It borrows the model, which must be started before
/// any call. Names and glyphs are printable text, and are valid until the model is started again.
class GameMap {
 public:
  virtual ~GameMap() = default;

  [[nodiscard]] virtual int width() const = 0;
  [[nodiscard]] virtual int height() const = 0;
  /// The cell must be on the map.
  [[nodiscard]] virtual MapTerrain terrainAt(int x, int y) const = 0;
  /// Sorted by id.
  [[nodiscard]] virtual std::vector<MapUnit> units() const = 0;
  /// Sorted by id.
  [[nodiscard]] virtual std::vector<MapBuilding> buildings() const = 0;
  /// Sorted by seat.
  [[nodiscard]] virtual std::vector<MapPlayer> players() const = 0;
  /// The seat of the player whose commands come from `source`.
  [[nodiscard]] virtual int seatOf(std::string_view source) const = 0;
  /// The kinds of building that a player may build.
  [[nodiscard]] virtual std::vector<std::string_view> buildableKinds() const = 0;
  /// A viewer that keeps a copy of the map calls this after every start, load and step.
  [[nodiscard]] virtual MapChanges changes() const = 0;
};

/// A second base class for a Model that can be drawn as a map.
class MapProvider {
 public:
  virtual ~MapProvider() = default;
  [[nodiscard]] virtual std::unique_ptr<GameMap> createMap() const = 0;
};

/// Returns null if `model` has no map.
inline std::unique_ptr<GameMap> mapOf(const Model& model) {
  const auto* provider = dynamic_cast<const MapProvider*>(&model);
  return provider != nullptr ? provider->createMap() : nullptr;
}

}  // namespace replay
