#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "gameplay/kinds.h"
#include "gameplay/script.h"

namespace replay::colony {

using gameplay::KindIndex;
using Goods = KindIndex;

constexpr std::size_t mostGoods = 8;
constexpr int mostPlayers = 16;
constexpr int mostWorkers = 40'000;
/// What a building holds of each of the goods. The surplus spoils.
constexpr int stockLimit = 200;

using Stock = std::array<std::uint16_t, mostGoods>;

// Built-in names come first in their lists, and a config can only add to those.
constexpr Goods food = 0;
constexpr KindIndex openGround = 0;
constexpr KindIndex founderKind = 0;

struct TerrainKind {
  char glyph = '?';
  bool solid = false;
  int share = 0;
  int delay = 0;
};

enum class UnitRole : std::uint8_t { Worker, Guard, Raider };

struct UnitKind {
  char glyph = '?';
  UnitRole role = UnitRole::Worker;
  int health = 30;
  int pace = 4;
  int damage = 1;
  int carries = 1;
  int sight = 6;
  int cooldown = 100;
  Stock cost{};
  gameplay::Script ability;
};

enum class BuildingRole : std::uint8_t { Store, Hall, Source, Workshop, Wall, Trap };

struct BuildingKind {
  char glyph = '?';
  BuildingRole role = BuildingRole::Store;
  bool buildable = true;
  int atStart = 0;
  int health = 100;
  int work = 40;
  int period = 20;
  Goods makes = food;
  Stock takes{};
  Stock cost{};
  Stock stock{};
  gameplay::Script script;

  [[nodiscard]] bool stores() const {
    return role == BuildingRole::Store || role == BuildingRole::Hall;
  }
  [[nodiscard]] bool yields(Goods goods) const {
    return role == BuildingRole::Source && makes == goods;
  }
};

/// rules.json with a user's overrides. docs/colony.md explains each key.
struct Rules {
  /// Throws Error (BadInput) with the place of a fault.
  explicit Rules(std::string_view config);

  int workers = 0;
  int players = 0;
  int raidEvery = 0;
  int raidSize = 0;
  int hungerEvery = 0;
  int undoLevels = 0;
  int scriptBudget = 0;
  gameplay::Names goods;
  gameplay::Kinds<TerrainKind> terrain;
  gameplay::Kinds<UnitKind> units;
  gameplay::Kinds<BuildingKind> buildings;
  KindIndex hall = 0;
};

}  // namespace replay::colony
