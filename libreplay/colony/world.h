#pragma once

#include <memory>
#include <optional>
#include <string>

#include "colony/land.h"
#include "gameplay/history.h"
#include "gameplay/routes.h"
#include "gameplay/spatial_grid.h"

namespace replay::colony {

constexpr std::size_t mostEditsInCommand = 256;
constexpr std::size_t longestChat = 200;

struct Player {
  gameplay::History<Edit> history;
  std::uint32_t tickets = 0;
  std::string said;
};

/// All that a save slot holds, and the operations that keep its indexes and its ledger true.
class World {
 public:
  /// Has no objects yet. Borrows `gameRules`.
  World(const Rules& gameRules, std::uint64_t seed, int camps, int seats);

  const Rules& rules;
  const Land land;
  gameplay::Routes routes;
  std::vector<gameplay::Routes::Trail> trails;  ///< By the slot of a unit.
  Stage stage;
  gameplay::Pool<Unit, Mind, Legs, Hands> units;
  gameplay::Pool<Building> buildings;
  gameplay::Pool<Order> orders;
  gameplay::Column<Account> ledger;  ///< By goods.
  gameplay::Column<Score> scores;    ///< By seat.
  bool wallsChanged = false;         ///< In this tick.

  [[nodiscard]] Seat seats() const { return static_cast<Seat>(players_.size()); }
  [[nodiscard]] const Player& player(Seat seat) const { return players_[seat - 1]; }
  Player& editPlayer(Seat seat);
  /// The number that ends the name, wrapped round the seats that there are; else the first.
  [[nodiscard]] Seat seatOf(std::string_view source) const;
  /// Whose land it is; 0 for nobody's.
  [[nodiscard]] Seat ownerOf(Cell cell) const;

  [[nodiscard]] const UnitKind& kindOf(const Unit& unit) const { return rules.units[unit.kind]; }
  [[nodiscard]] const BuildingKind& kindOf(const Building& building) const {
    return rules.buildings[building.kind];
  }
  [[nodiscard]] Cell cellOf(UnitId id) const { return units.get<Legs>(id).at; }
  [[nodiscard]] Cell cellOf(BuildingId id) const { return buildings.get(id).at; }
  [[nodiscard]] bool isOpen(Cell cell) const {
    return land.contains(cell) && !routes.blocked(cell);
  }
  [[nodiscard]] bool hasTrap(Cell cell) const { return traps_[land.extent().indexOf(cell)]; }
  [[nodiscard]] BuildingId buildingAt(Cell cell) const;
  [[nodiscard]] bool isOccupied(Cell cell) const;

  /// No `accept` may depend on the order of its calls.
  template <typename Accept>
  [[nodiscard]] UnitId nearestUnit(Cell centre, int radius, Accept accept) const {
    return units.idAt(unitGrid_.nearest(
        centre, radius, [&](std::uint32_t slot) { return units.column<Legs>()[slot].at; },
        [&](std::uint32_t slot) { return accept(units.idAt(slot)); }));
  }
  template <typename Accept>
  [[nodiscard]] BuildingId nearestBuilding(Area area, Cell centre, Accept accept) const {
    return buildings.idAt(buildingGrid_.nearestIn(
        area, centre, [&](std::uint32_t slot) { return buildings.column()[slot].at; },
        [&](std::uint32_t slot) { return accept(buildings.column()[slot]); }));
  }
  template <typename Accept>
  [[nodiscard]] OrderId nearestOrder(Area area, Cell centre, Accept accept) const {
    return orders.idAt(orderGrid_.nearestIn(
        area, centre, [&](std::uint32_t slot) { return cellOf(orders.column()[slot].from); },
        [&](std::uint32_t slot) { return accept(orders.column()[slot]); }));
  }

  // The pools must have room for what is added. Nothing new acts before the next tick.

  UnitId addUnit(KindIndex kind, BuildingId home, Cell at);
  void moveUnit(std::uint32_t slot, Cell to) {
    Legs& legs = units.column<Legs>().edit(slot);
    unitGrid_.move(slot, legs.at, to);
    legs.at = to;
  }
  void removeUnit(UnitId id);

  BuildingId addSite(KindIndex kind, Cell at);
  /// Nobody may be standing on a wall's site.
  void finish(BuildingId id);
  /// Its goods and its orders go with it.
  void removeBuilding(BuildingId id);

  OrderId addOrder(const Order& order);
  /// Leaves the unit's order, if any, to another worker.
  void releaseOrder(UnitId id);
  /// Recalls its worker. Does nothing for an order that is gone.
  void dropOrder(OrderId id);

  void store(BuildingId id, Goods goods, int amount);
  /// Adds goods that come from nowhere.
  void grant(BuildingId id, const Stock& stock);
  /// Uses up `price` if the building has all of it.
  bool pay(BuildingId id, const Stock& price);

  /// Files objects that were restored straight into the pools.
  void rebuildIndexes();
  /// Recomputes only what was edited since the last call.
  [[nodiscard]] std::uint64_t hash();

 private:
  void setGround(const Building& building, bool present);

  std::vector<Player> players_;
  std::vector<std::uint64_t> playerHashes_;
  std::uint32_t unhashedSeats_ = ~0U;
  std::uint64_t lastingHash_ = 0;  // Of the land and the players.
  std::vector<bool> traps_;
  gameplay::SpatialGrid unitGrid_;
  gameplay::SpatialGrid buildingGrid_;
  gameplay::SpatialGrid orderGrid_;
};

/// A new game.
std::unique_ptr<World> foundWorld(const Rules& rules, std::uint64_t seed);

/// Says what is wrong, or nothing.
std::string brokenInvariant(const World& world);

}  // namespace replay::colony
