#include "colony/building_actor.h"

#include "colony/effects.h"

namespace replay::colony {
namespace {

constexpr int pollTicks = 20;
constexpr int councilTicks = 100;
constexpr int raidTicks = 1200;
constexpr int shipmentSize = 3;

/// No order if there is no room for one; the building will ask again.
OrderId placeOrder(BuildingActor& building, Order order) {
  order.owner = building.get().owner;
  const bool possible = order.from && order.to && building.world.orders.room() > 0;
  return possible ? building.world.addOrder(order) : OrderId{};
}

/// Orders the first goods of which it has less than `needs`, enough for `batches` of that.
/// Returns whether it lacks any.
bool orderLacking(BuildingActor& building, const Stock& needs, int batches) {
  const World& world = building.world;
  const Building& self = building.get();
  const auto* lacking = std::ranges::mismatch(needs, self.stock, std::less_equal{}).in1;
  if (lacking == needs.end()) return false;
  if (self.supply) return true;
  const auto goods = static_cast<Goods>(lacking - needs.begin());
  const BuildingId from =
      world.nearestBuilding(world.land.campAround(self.at), self.at, [&](const Building& other) {
        const BuildingKind& kind = world.kindOf(other);
        return other.finished() &&
               (kind.yields(goods) || (kind.stores() && other.stock[goods] > 0));
      });
  const auto amount = static_cast<std::uint8_t>(needs[goods] * batches - self.stock[goods]);
  const OrderId order = placeOrder(building, {.purpose = Purpose::Supply,
                                              .goods = goods,
                                              .amount = amount,
                                              .from = from,
                                              .to = building.id});
  building.edit().supply = order;
  return true;
}

void gatherMaterials(BuildingActor& site) {
  if (!orderLacking(site, site.kind().cost, 1) && !site.get().supply) {
    const OrderId order =
        placeOrder(site, {.purpose = Purpose::Labour, .from = site.id, .to = site.id});
    site.edit().supply = order;
  }
  site.become(BuildingState::Site, pollTicks);
}

bool noticeRaised(BuildingActor& site, const Message& message) {
  if (message.topic != Topic::Raised) return false;
  site.world.dropOrder(site.get().supply);
  site.become(BuildingState::Rising, 0);
  return true;
}

void rise(BuildingActor& site) {
  World& world = site.world;
  if (site.kind().role == BuildingRole::Wall && world.isOccupied(site.get().at)) {
    return site.become(BuildingState::Rising, 2);
  }
  if (!world.pay(site.id, site.kind().cost)) return site.become(BuildingState::Site, 1);
  world.finish(site.id);
  site.announce({Deed::Built, site.get().owner, site.get().at});
}

void sleep(BuildingActor& building) { building.edit().dueAt = never; }

void sendRaiders(BuildingActor& hall) {
  World& world = hall.world;
  const Rules& rules = world.rules;
  std::array<KindIndex, gameplay::Names::capacity> kinds{};
  std::size_t known = 0;
  for (KindIndex kind = 0; kind < rules.units.size(); ++kind) {
    if (rules.units[kind].role == UnitRole::Raider) kinds[known++] = kind;
  }
  const Area camp = world.land.campAround(hall.get().at);
  Cell gate = hall.random().oneIn(2) ? camp.least : cellAt(camp.most.x, camp.least.y);
  if (hall.random().oneIn(2)) gate.y = static_cast<std::int16_t>(camp.most.y - 1);
  if (known == 0 || rules.raidSize == 0 || !world.isOpen(gate)) return;

  hall.announce({Deed::Raided, hall.get().owner, gate});
  for (int left = hall.random().between(1, rules.raidSize); left > 0; --left) {
    if (world.units.room() == 0) return;
    const KindIndex kind = hall.random().pick(std::span(kinds).first(known));
    Unit& raider = world.units.edit(world.addUnit(kind, hall.id, gate));
    raider.post = gate;
    raider.givesUpAt = hall.after(raidTicks);
  }
}

void govern(BuildingActor& hall) {
  World& world = hall.world;
  if (hall.get().vacancies > 0 && world.units.room() > 0) {
    --hall.edit().vacancies;
    world.addUnit(founderKind, hall.id, hall.get().at);
  }
  if (hall.reached(hall.get().raidAt)) {
    sendRaiders(hall);
    const int every = world.rules.raidEvery;
    const Time next = hall.after(hall.random().between(every / 2, every + every / 2));
    hall.edit().raidAt = next;
  }
  hall.edit().dueAt = std::min(hall.after(councilTicks), hall.get().raidAt);
}

void shipProducts(BuildingActor& shop) {
  const World& world = shop.world;
  const Building& self = shop.get();
  const Goods goods = shop.kind().makes;
  if (self.shipment || self.stock[goods] < shipmentSize) return;
  const BuildingId hall =
      world.nearestBuilding(world.land.campAround(self.at), self.at,
                            [&](const Building& other) { return other.kind == world.rules.hall; });
  const auto amount = static_cast<std::uint8_t>(self.stock[goods]);
  const OrderId order = placeOrder(
      shop,
      {.purpose = Purpose::Supply, .goods = goods, .amount = amount, .from = shop.id, .to = hall});
  shop.edit().shipment = order;
}

void awaitInputs(BuildingActor& shop) {
  shipProducts(shop);
  if (shop.world.pay(shop.id, shop.kind().takes)) {
    return shop.become(BuildingState::Crafting, shop.kind().period);
  }
  orderLacking(shop, shop.kind().takes, 2);
  shop.become(BuildingState::Waiting, pollTicks);
}

void craft(BuildingActor& shop) {
  Stock product{};
  product[shop.kind().makes] = 1;
  shop.world.grant(shop.id, product);
  shop.announce({Deed::Crafted, shop.get().owner, shop.get().at});
  shop.become(BuildingState::Waiting, 1);
}

bool spring(BuildingActor& trap, const Message& message) {
  if (message.topic != Topic::Trodden || !trap.world.units.contains(message.unit)) return false;
  runEffect(trap.world, trap.kind().script, {trap.get().owner, trap.get().at}, message.unit);
  trap.become(BuildingState::Rearming, trap.kind().period);
  return true;
}

void rearm(BuildingActor& trap) { trap.become(BuildingState::Armed, 1); }

bool crumble(BuildingActor& building, const Message& message) {
  if (message.topic != Topic::Battered || building.kind().role == BuildingRole::Hall) return false;
  if (building.get().health > message.amount) {
    building.edit().health -= message.amount;
  } else {
    building.world.removeBuilding(building.id);
  }
  return true;
}

constexpr std::array<BuildingChart::Row, 9> buildingRows = {{
    {"site", BuildingState::Any, gatherMaterials, noticeRaised},
    {"rising", BuildingState::Any, rise},
    {"standing", BuildingState::Any, sleep},
    {"governing", BuildingState::Any, govern},
    {"waiting", BuildingState::Any, awaitInputs},
    {"crafting", BuildingState::Any, craft},
    {"armed", BuildingState::Any, sleep, spring},
    {"rearming", BuildingState::Any, rearm},
    {"any", {}, nullptr, crumble},
}};

}  // namespace

constexpr BuildingChart buildingChart(buildingRows);

}  // namespace replay::colony
