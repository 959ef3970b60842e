#include "colony.capnp.h"
#include "colony/building_actor.h"
#include "colony/capnp_text.h"
#include "colony/state.h"
#include "colony/unit_actor.h"
#include "replay/capnp.h"

namespace replay::colony {
namespace {

/// Calls `write(builder, item)` for each item, in a list made by `init(size)`.
template <typename Items, typename Init, typename Write>
void writeList(const Items& items, Init init, Write write) {
  if (std::empty(items)) return;
  auto list = init(std::size(items));
  unsigned index = 0;
  for (const auto& item : items) write(list[index++], item);
}

template <typename Pool>
std::vector<std::uint32_t> freeIdsOf(const Pool& pool) {
  std::vector<std::uint32_t> values;
  for (const auto id : pool.freeIds()) values.push_back(id.value);
  return values;
}

template <typename Builder>
void writeStock(Builder out, const Stock& stock, const Rules& rules) {
  const unsigned count = mostGoods - std::ranges::count(stock, 0);
  if (count == 0) return;
  auto list = out.initStock(count);
  unsigned index = 0;
  for (Goods goods = 0; goods < mostGoods; ++goods) {
    if (stock[goods] == 0) continue;
    list[index].setGoods(textOf(rules.goods.nameOf(goods)));
    list[index++].setAmount(stock[goods]);
  }
}

void writeEdit(schema::Edit::Builder out, const Edit& edit, const Rules& rules) {
  out.setAction(static_cast<schema::Edit::Action>(edit.action));
  out.setSubject(edit.subject);
  if (edit.action != Action::Post) {
    const gameplay::Names& names = edit.action >= Action::AddOrder ? rules.goods : rules.buildings;
    out.setKind(textOf(names.nameOf(edit.kind)));
  }
  out.setX(edit.at.x);
  out.setY(edit.at.y);
  out.setOtherX(edit.other.x);
  out.setOtherY(edit.other.y);
  out.setAmount(edit.amount);
  out.setFinished(edit.finished);
  out.setHealth(edit.health);
  writeStock(out, edit.stock, rules);
}

void writeLevels(capnp::List<capnp::List<schema::Edit>>::Builder out,
                 const gameplay::EditStack<Edit>& stack, const Rules& rules) {
  const Edit* next = stack.edits().data();
  for (unsigned level = 0; level < out.size(); ++level) {
    for (auto edit : out.init(level, stack.sizes()[level])) writeEdit(edit, *next++, rules);
  }
}

void writePlayer(schema::Player::Builder out, const World& world, Seat seat) {
  const Player& player = world.player(seat);
  const auto [delivered, built, crafted, defeated] = world.scores[seat];
  out.setId(seat);
  out.setDelivered(delivered);
  out.setBuilt(built);
  out.setCrafted(crafted);
  out.setDefeated(defeated);
  out.setTickets(player.tickets);
  out.setSaid(textOf(player.said));
  writeLevels(out.initUndo(player.history.undo.sizes().size()), player.history.undo, world.rules);
  writeLevels(out.initRedo(player.history.redo.sizes().size()), player.history.redo, world.rules);
}

void writeMachines(schema::Unit::Builder out, const World& world, UnitId id) {
  const Mind& mind = world.units.get<Mind>(id);
  std::string stack;
  for (const MindState state : mind.stack.states()) {
    stack.append(stack.empty() ? "" : " ").append(mindChart.nameOf(state));
  }
  out.setMind(textOf(stack));
  out.setMindAt(mind.dueAt);

  const Legs& legs = world.units.get<Legs>(id);
  out.setLegs(textOf(legChart.nameOf(legs.state)));
  out.setLegsAt(legs.dueAt);
  out.setX(legs.at.x);
  out.setY(legs.at.y);
  out.setGoalX(legs.goal.x);
  out.setGoalY(legs.goal.y);
  out.setCloseness(legs.closeness);
  out.setStepsLeft(legs.stepsLeft);

  const Hands& hands = world.units.get<Hands>(id);
  out.setHands(textOf(handChart.nameOf(hands.state)));
  out.setHandsAt(hands.dueAt);
  out.setGoods(textOf(world.rules.goods.nameOf(hands.goods)));
  out.setLoad(hands.load);
}

void writeUnit(schema::Unit::Builder out, const World& world, UnitId id) {
  const Unit& unit = world.units.get(id);
  out.setId(id.value);
  out.setKind(textOf(world.rules.units.nameOf(unit.kind)));
  out.setOwner(unit.owner);
  out.setHealth(unit.health);
  out.setRecruited(unit.recruited);
  out.setPostX(unit.post.x);
  out.setPostY(unit.post.y);
  out.setHome(unit.home.value);
  out.setOrder(unit.order.value);
  out.setFrom(unit.from.value);
  out.setTo(unit.to.value);
  out.setFoe(unit.foe.value);
  out.setHungryAt(unit.hungryAt);
  out.setAbilityAt(unit.abilityAt);
  out.setGivesUpAt(unit.givesUpAt);
  writeMachines(out, world, id);
}

void writeBuilding(schema::Building::Builder out, const World& world, BuildingId id) {
  const Building& building = world.buildings.get(id);
  out.setId(id.value);
  out.setKind(textOf(world.rules.buildings.nameOf(building.kind)));
  out.setOwner(building.owner);
  out.setX(building.at.x);
  out.setY(building.at.y);
  out.setHealth(building.health);
  out.setState(textOf(buildingChart.nameOf(building.state)));
  out.setReadyAt(building.dueAt);
  writeStock(out, building.stock, world.rules);
  out.setSupply(building.supply.value);
  out.setShipment(building.shipment.value);
  out.setRaidAt(building.raidAt);
  out.setVacancies(building.vacancies);
  out.setRecruits(building.recruits);
}

void writeOrder(schema::Order::Builder out, const World& world, OrderId id) {
  const Order& order = world.orders.get(id);
  out.setId(id.value);
  out.setOwner(order.owner);
  out.setPurpose(static_cast<schema::Order::Purpose>(order.purpose));
  out.setGoods(textOf(world.rules.goods.nameOf(order.goods)));
  out.setAmount(order.amount);
  out.setFrom(order.from.value);
  out.setTo(order.to.value);
  out.setWorker(order.worker.value);
  out.setTicket(order.ticket);
}

void writeMessage(schema::Message::Builder out, const Message& message) {
  out.setTopic(static_cast<schema::Message::Topic>(message.topic));
  out.setTo(message.to);
  out.setUnit(message.unit.value);
  out.setAmount(message.amount);
  out.setSeat(message.seat);
}

void writeObjects(schema::State::Builder out, const World& world) {
  std::vector<UnitId> workers;
  std::vector<UnitId> strangers;
  for (const UnitId id : world.units.sortedIds()) {
    (world.units.get(id).owner == raiders ? strangers : workers).push_back(id);
  }
  const auto unit = [&](auto item, UnitId id) { writeUnit(item, world, id); };
  writeList(
      workers, [&](unsigned size) { return out.initWorkers(size); }, unit);
  writeList(
      strangers, [&](unsigned size) { return out.initRaiders(size); }, unit);
  writeList(
      world.buildings.sortedIds(), [&](unsigned size) { return out.initBuildings(size); },
      [&](auto item, BuildingId id) { writeBuilding(item, world, id); });
  writeList(
      world.orders.sortedIds(), [&](unsigned size) { return out.initOrders(size); },
      [&](auto item, OrderId id) { writeOrder(item, world, id); });

  const auto array = [](const std::vector<std::uint32_t>& ids) {
    return kj::arrayPtr(ids.data(), ids.size());
  };
  out.setFreeUnits(array(freeIdsOf(world.units)));
  out.setFreeBuildings(array(freeIdsOf(world.buildings)));
  out.setFreeOrders(array(freeIdsOf(world.orders)));
}

}  // namespace

Buffer writeState(const World& world, const Slots& slots) {
  // A message of one segment need not be copied into one first.
  constexpr unsigned usualWords = 4096;
  capnp::MallocMessageBuilder message(usualWords);
  auto out = message.initRoot<schema::State>();
  out.setSeed(world.land.seed());
  out.setCamps(world.land.camps());
  out.setAge(world.stage.now);
  out.setRandom(world.stage.random.state);
  Seat seat = 0;
  for (auto player : out.initPlayers(world.seats())) writePlayer(player, world, ++seat);
  writeObjects(out, world);
  writeList(
      world.stage.unread(), [&](unsigned size) { return out.initMessages(size); }, writeMessage);

  // An empty account is left out, so that goods which a config adds change nothing until used.
  std::vector<Goods> traded;
  for (Goods goods = 0; goods < world.rules.goods.size(); ++goods) {
    if (world.ledger[goods].made != 0 || world.ledger[goods].used != 0) traded.push_back(goods);
  }
  writeList(
      traded, [&](unsigned size) { return out.initLedger(size); },
      [&](auto account, Goods goods) {
        account.setGoods(textOf(world.rules.goods.nameOf(goods)));
        account.setMade(world.ledger[goods].made);
        account.setUsed(world.ledger[goods].used);
      });
  writeList(
      slots.saves(), [&](unsigned size) { return out.initSlots(size); },
      [](auto slot, const auto& save) {
        slot.setName(textOf(save.first));
        slot.setState(kj::arrayPtr(save.second.data(), save.second.size()));
      });

  return encodeCanonical(message);
}

}  // namespace replay::colony
