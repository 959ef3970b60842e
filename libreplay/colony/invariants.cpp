#include <fmt/format.h>

#include "colony/world.h"

namespace replay::colony {
namespace {

using Totals = std::array<std::uint32_t, mostGoods>;

/// Null if nothing is wrong.
const char* faultOf(const World& world, UnitId id) {
  const Unit& unit = world.units.get(id);
  if (!world.isOpen(world.cellOf(id))) return "stands in a wall";
  const Building* home = world.buildings.find(unit.home);
  if (home == nullptr || home->kind != world.rules.hall) return "has no hall";
  if (unit.owner != raiders && unit.owner != home->owner) return "lives in another player's hall";
  if (!unit.order) return nullptr;
  const Order* order = world.orders.find(unit.order);
  return order != nullptr && order->worker == id ? nullptr : "holds an order that is not its own";
}

const char* faultOf(const World& world, OrderId id) {
  const Order& order = world.orders.get(id);
  if (!world.buildings.contains(order.from) || !world.buildings.contains(order.to)) {
    return "names a building that is gone";
  }
  if (!order.worker) return nullptr;
  const Unit* worker = world.units.find(order.worker);
  return worker != nullptr && worker->order == id ? nullptr
                                                  : "names a worker that does not hold it";
}

}  // namespace

std::string brokenInvariant(const World& world) {
  std::string broken;
  Totals held{};
  world.units.forEach([&](UnitId id) {
    const Hands& hands = world.units.get<Hands>(id);
    held[hands.goods] += hands.load;
    if (const char* fault = faultOf(world, id)) broken = fmt::format("unit {} {}", id.value, fault);
  });
  world.orders.forEach([&](OrderId id) {
    if (const char* fault = faultOf(world, id)) {
      broken = fmt::format("order {} {}", id.value, fault);
    }
  });
  world.buildings.forEach([&](BuildingId id) {
    const Stock& stock = world.buildings.get(id).stock;
    for (Goods goods = 0; goods < mostGoods; ++goods) held[goods] += stock[goods];
  });
  for (Goods goods = 0; goods < world.rules.goods.size(); ++goods) {
    const Account account = world.ledger[goods];
    if (held[goods] == account.made - account.used) continue;
    return fmt::format("{} is not conserved: {} made and {} used, but {} held",
                       world.rules.goods.nameOf(goods), account.made, account.used, held[goods]);
  }
  return broken;
}

}  // namespace replay::colony
