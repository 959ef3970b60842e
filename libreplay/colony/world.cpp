#include "colony/world.h"

namespace replay::colony {
namespace {

constexpr std::uint32_t unitsPerCamp = 64;
constexpr std::uint32_t buildingsPerCamp = 128;
constexpr std::uint32_t ordersPerCamp = 128;
constexpr std::uint32_t routesPerCamp = 20;
constexpr std::uint32_t spareRoutes = 24;

/// The state in which a finished building of this role begins.
BuildingState firstStateOf(BuildingRole role) {
  switch (role) {
    case BuildingRole::Hall:
      return BuildingState::Governing;
    case BuildingRole::Workshop:
      return BuildingState::Waiting;
    case BuildingRole::Trap:
      return BuildingState::Armed;
    default:
      return BuildingState::Standing;
  }
}

}  // namespace

World::World(const Rules& gameRules, std::uint64_t seed, int camps, int seats)
    : rules(gameRules),
      land(rules, seed, camps),
      routes(land.extent(), campSize, camps * routesPerCamp + spareRoutes),
      trails(camps * unitsPerCamp + 1),
      stage(camps * unitsPerCamp * 2),
      units(camps * unitsPerCamp),
      buildings(camps * buildingsPerCamp),
      orders(camps * ordersPerCamp),
      ledger(mostGoods),
      scores(seats + 1),
      playerHashes_(seats),
      traps_(land.extent().area()),
      unitGrid_(land.extent(), 3, camps * unitsPerCamp),
      buildingGrid_(land.extent(), 4, camps * buildingsPerCamp),
      orderGrid_(land.extent(), 4, camps * ordersPerCamp) {
  while (ledger.size() < mostGoods) ledger.append();
  scores.append();
  players_.reserve(seats);
  for (int seat = 1; seat <= seats; ++seat) {
    scores.append();
    players_.push_back(
        {{static_cast<std::size_t>(rules.undoLevels), rules.undoLevels + 2 * mostEditsInCommand}});
  }
  for (int y = 0; y < land.extent().height; ++y) {
    for (int x = 0; x < land.extent().width; ++x) {
      if (rules.terrain[land.terrainAt(cellAt(x, y))].solid) routes.setBlocked(cellAt(x, y), true);
    }
  }
}

Player& World::editPlayer(Seat seat) {
  unhashedSeats_ |= 1U << (seat - 1);
  return players_[seat - 1];
}

Seat World::seatOf(std::string_view source) const {
  const std::string_view digits = source.substr(source.find_last_not_of("0123456789") + 1);
  if (digits.empty()) return 1;
  int remainder = 0;
  for (const char digit : digits) remainder = (remainder * 10 + digit - '0') % seats();
  return remainder == 0 ? seats() : remainder;
}

Seat World::ownerOf(Cell cell) const {
  if (!land.contains(cell) || land.campAt(cell) >= land.camps()) return 0;
  return land.campAt(cell) % seats() + 1;
}

BuildingId World::buildingAt(Cell cell) const {
  return nearestBuilding({cell, cell}, cell, [](const Building&) { return true; });
}

bool World::isOccupied(Cell cell) const {
  return static_cast<bool>(nearestUnit(cell, 0, [](UnitId) { return true; }));
}

UnitId World::addUnit(KindIndex kind, BuildingId home, Cell at) {
  Unit unit{.kind = kind, .health = static_cast<std::uint8_t>(rules.units[kind].health)};
  unit.home = home;
  Mind mind{.dueAt = stage.now + 1};
  if (rules.units[kind].role == UnitRole::Raider) {
    mind.stack.replace(MindState::Raiding);
  } else {
    unit.owner = buildings.get(home).owner;
    unit.hungryAt = stage.now + stage.random.between(rules.hungerEvery / 4, rules.hungerEvery);
  }
  const UnitId id = units.create(unit, mind, {.at = at, .goal = at}, {});
  unitGrid_.insert(id.slot(), at);
  return id;
}

void World::removeUnit(UnitId id) {
  releaseOrder(id);
  const Hands& hands = units.get<Hands>(id);
  ledger.edit(hands.goods).used += hands.load;
  unitGrid_.remove(id.slot(), cellOf(id));
  units.destroy(id);
}

BuildingId World::addSite(KindIndex kind, Cell at) {
  const BuildingId id =
      buildings.create({.kind = kind,
                        .owner = ownerOf(at),
                        .health = static_cast<std::uint16_t>(rules.buildings[kind].health),
                        .at = at,
                        .dueAt = stage.now + 1});
  buildingGrid_.insert(id.slot(), at);
  return id;
}

void World::finish(BuildingId id) {
  Building& building = buildings.edit(id);
  building.state = firstStateOf(kindOf(building).role);
  building.dueAt = stage.now + 1;
  setGround(building, true);
}

void World::removeBuilding(BuildingId id) {
  orders.forEach([&](OrderId order) {
    if (orders.get(order).from == id || orders.get(order).to == id) dropOrder(order);
  });
  const Building building = buildings.get(id);
  pay(id, building.stock);
  setGround(building, false);
  buildingGrid_.remove(id.slot(), building.at);
  buildings.destroy(id);
}

void World::setGround(const Building& building, bool present) {
  if (!building.finished()) return;
  const BuildingRole role = kindOf(building).role;
  if (role == BuildingRole::Trap) traps_[land.extent().indexOf(building.at)] = present;
  if (role != BuildingRole::Wall) return;
  routes.setBlocked(building.at, present);
  wallsChanged = true;
}

OrderId World::addOrder(const Order& order) {
  const OrderId id = orders.create(order);
  orderGrid_.insert(id.slot(), cellOf(order.from));
  return id;
}

void World::releaseOrder(UnitId id) {
  Unit& unit = units.edit(id);
  if (unit.order) orders.edit(unit.order).worker = {};
  unit.order = {};
  unit.from = {};
  unit.to = {};
}

void World::dropOrder(OrderId id) {
  if (!orders.contains(id)) return;
  const Order order = orders.get(id);
  if (order.worker) {
    releaseOrder(order.worker);
    stage.send({.topic = Topic::Recalled, .to = order.worker.value});
  }
  // An id comes round again in the end, so no building may keep a stale one.
  if (buildings.get(order.to).supply == id) buildings.edit(order.to).supply = {};
  if (buildings.get(order.from).shipment == id) buildings.edit(order.from).shipment = {};
  orderGrid_.remove(id.slot(), cellOf(order.from));
  orders.destroy(id);
}

void World::store(BuildingId id, Goods goods, int amount) {
  std::uint16_t& held = buildings.edit(id).stock[goods];
  const int kept = std::min(held + amount, stockLimit);
  if (kept != held + amount) ledger.edit(goods).used += held + amount - kept;
  held = kept;
}

void World::grant(BuildingId id, const Stock& stock) {
  for (Goods goods = 0; goods < mostGoods; ++goods) {
    if (stock[goods] == 0) continue;
    ledger.edit(goods).made += stock[goods];
    store(id, goods, stock[goods]);
  }
}

bool World::pay(BuildingId id, const Stock& price) {
  if (!std::ranges::equal(buildings.get(id).stock, price, std::greater_equal{})) return false;
  for (Goods goods = 0; goods < mostGoods; ++goods) {
    if (price[goods] == 0) continue;
    ledger.edit(goods).used += price[goods];
    buildings.edit(id).stock[goods] -= price[goods];
  }
  return true;
}

void World::rebuildIndexes() {
  units.forEach([&](UnitId id) { unitGrid_.insert(id.slot(), cellOf(id)); });
  buildings.forEach([&](BuildingId id) {
    buildingGrid_.insert(id.slot(), cellOf(id));
    setGround(buildings.get(id), true);
  });
  orders.forEach([&](OrderId id) { orderGrid_.insert(id.slot(), cellOf(orders.get(id).from)); });
  wallsChanged = false;
}

std::uint64_t World::hash() {
  using gameplay::mix;
  if (unhashedSeats_ != 0) {
    lastingHash_ = mix(land.seed(), land.camps());
    for (std::size_t index = 0; index < players_.size(); ++index) {
      const Player& one = players_[index];
      if ((unhashedSeats_ >> index & 1) != 0) {
        playerHashes_[index] =
            one.history.hash(gameplay::hashOfBytes(asBytes(one.said), one.tickets));
      }
      lastingHash_ = mix(lastingHash_, playerHashes_[index]);
    }
    unhashedSeats_ = 0;
  }
  return gameplay::combine(units.hash(), buildings.hash(), orders.hash(), ledger.hash(),
                           scores.hash(), lastingHash_, stage.hash());
}

}  // namespace replay::colony
