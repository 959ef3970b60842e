#include <fmt/format.h>

#include "colony.capnp.h"
#include "colony/building_actor.h"
#include "colony/capnp_text.h"
#include "colony/state.h"
#include "colony/unit_actor.h"
#include "core/text.h"
#include "replay/capnp.h"
#include "replay/error.h"

namespace replay::colony {
namespace {

/// Over three years of play, and far enough from `never` for as many again.
constexpr Time greatestAge = Time{1} << 31;

[[noreturn]] void refuse(const std::string& problem) { throw Error(ErrorCode::BadInput, problem); }

void require(bool condition, std::string_view problem) {
  if (!condition) refuse(std::string(problem));
}

/// Finds a name among kinds or in a state chart.
template <typename Table>
auto named(const Table& table, std::string_view name) {
  const auto found = table.find(name);
  if (!found) {
    refuse(fmt::format("\"{}\" is unknown to these rules", printable(name.substr(0, 40))));
  }
  return *found;
}

template <typename Enum, typename Stored>
Enum enumUpTo(Enum last, Stored value) {
  require(static_cast<int>(value) <= static_cast<int>(last), "an enumeration is out of range");
  return static_cast<Enum>(value);
}

template <typename Pool, typename... Lists>
void restoreIds(Pool& pool, capnp::List<std::uint32_t>::Reader freeIds, Lists... lists) {
  require((std::uint64_t{freeIds.size()} + ... + lists.size()) <= pool.room(),
          "there are too many objects");
  std::vector<typename Pool::Key> live;
  std::vector<typename Pool::Key> free;
  const auto collect = [&](auto list) {
    for (const auto object : list) live.push_back({object.getId()});
  };
  (collect(lists), ...);
  for (const std::uint32_t id : freeIds) free.push_back({id});
  require(pool.restore(live, free), "an id is repeated, missing or out of range");
}

/// Fills an empty world, and checks each value that will be used as an index.
class WorldReader {
 public:
  explicit WorldReader(World& world) : world_(world), rules_(world.rules) {}

  void read(schema::State::Reader in) {
    world_.stage.now = in.getAge();
    world_.stage.random.state = in.getRandom();
    restoreIds(world_.units, in.getFreeUnits(), in.getWorkers(), in.getRaiders());
    restoreIds(world_.buildings, in.getFreeBuildings(), in.getBuildings());
    restoreIds(world_.orders, in.getFreeOrders(), in.getOrders());
    readEach("players", in.getPlayers(), &WorldReader::readPlayer);
    readEach("workers", in.getWorkers(), &WorldReader::readUnit);
    readEach("raiders", in.getRaiders(), &WorldReader::readUnit);
    readEach("buildings", in.getBuildings(), &WorldReader::readBuilding);
    readEach("orders", in.getOrders(), &WorldReader::readOrder);
    for (const auto message : in.getMessages()) readMessage(message);
    for (const auto account : in.getLedger()) {
      world_.ledger.edit(goodsOf(account)) = {account.getMade(), account.getUsed()};
    }
    world_.rebuildIndexes();
  }

 private:
  template <typename List, typename Read>
  void readEach(std::string_view name, List list, Read readOne) {
    for (const auto item : list) {
      try {
        (this->*readOne)(item);
      } catch (const Error& error) {
        throw error.at(fmt::format("{}[id={}]", name, item.getId()));
      }
    }
  }

  [[nodiscard]] Cell onMap(std::int16_t x, std::int16_t y) const {
    require(world_.land.contains({x, y}), "a cell is off the map");
    return {x, y};
  }
  [[nodiscard]] Cell onMapOrNowhere(std::int16_t x, std::int16_t y) const {
    return Cell{x, y} == nowhere ? nowhere : onMap(x, y);
  }
  [[nodiscard]] Seat seatFrom(Seat least, Seat seat) const {
    require(seat >= least && seat <= world_.seats(), "there is no such player");
    return seat;
  }
  template <typename Reader>
  [[nodiscard]] Goods goodsOf(Reader in) const {
    return named(rules_.goods, viewOf(in.getGoods()));
  }
  [[nodiscard]] Stock stockOf(capnp::List<schema::Amount>::Reader amounts) const {
    Stock stock{};
    for (const auto amount : amounts) {
      require(amount.getAmount() <= stockLimit, "a stock is too large");
      stock[goodsOf(amount)] = amount.getAmount();
    }
    return stock;
  }

  [[nodiscard]] Edit editOf(schema::Edit::Reader in) const {
    const Action action = enumUpTo(Action::DropOrder, in.getAction());
    const gameplay::Names& names = action >= Action::AddOrder ? rules_.goods : rules_.buildings;
    return {.action = action,
            .kind = action == Action::Post ? KindIndex{0} : named(names, viewOf(in.getKind())),
            .amount = in.getAmount(),
            .finished = in.getFinished(),
            .subject = in.getSubject(),
            .at = onMap(in.getX(), in.getY()),
            .other = onMapOrNowhere(in.getOtherX(), in.getOtherY()),
            .health = in.getHealth(),
            .stock = stockOf(in.getStock())};
  }

  void readLevels(capnp::List<capnp::List<schema::Edit>>::Reader levels,
                  gameplay::EditStack<Edit>& stack) const {
    std::vector<Edit> edits;
    for (const auto level : levels) {
      require(level.size() >= 1 && level.size() <= mostEditsInCommand,
              "a level of its history is empty or too long");
      edits.clear();
      for (const auto edit : level) edits.push_back(editOf(edit));
      stack.push(edits);
    }
  }

  void readPlayer(schema::Player::Reader in) {
    require(in.getId() == ++seatsRead_, "players must be numbered from 1, in order");
    world_.scores.edit(in.getId()) = {in.getDelivered(), in.getBuilt(), in.getCrafted(),
                                      in.getDefeated()};
    Player& player = world_.editPlayer(in.getId());
    player.tickets = in.getTickets();
    player.said = viewOf(in.getSaid());
    require(player.said.size() <= longestChat && isPrintable(player.said),
            "its chat line is too long or not printable");
    readLevels(in.getUndo(), player.history.undo);
    readLevels(in.getRedo(), player.history.redo);
  }

  static gameplay::StateStack<MindState> stackOf(std::string_view names) {
    gameplay::StateStack<MindState> stack;
    for (std::size_t depth = 0; depth < decltype(stack)::capacity; ++depth) {
      const std::size_t space = names.find(' ');
      const MindState state = named(mindChart, names.substr(0, space));
      depth == 0 ? stack.replace(state) : stack.push(state);
      if (space == std::string_view::npos) return stack;
      names.remove_prefix(space + 1);
    }
    refuse("its mind has too many states");
  }

  void readUnit(schema::Unit::Reader in) {
    const UnitId id{in.getId()};
    world_.units.edit(id) = {.kind = named(rules_.units, viewOf(in.getKind())),
                             .owner = seatFrom(raiders, in.getOwner()),
                             .health = in.getHealth(),
                             .recruited = in.getRecruited(),
                             .post = onMapOrNowhere(in.getPostX(), in.getPostY()),
                             .home = {in.getHome()},
                             .order = {in.getOrder()},
                             .from = {in.getFrom()},
                             .to = {in.getTo()},
                             .foe = {in.getFoe()},
                             .hungryAt = in.getHungryAt(),
                             .abilityAt = in.getAbilityAt(),
                             .givesUpAt = in.getGivesUpAt()};
    world_.units.edit<Mind>(id) = {stackOf(viewOf(in.getMind())), in.getMindAt()};
    world_.units.edit<Legs>(id) = {.at = onMap(in.getX(), in.getY()),
                                   .goal = onMap(in.getGoalX(), in.getGoalY()),
                                   .dueAt = in.getLegsAt(),
                                   .stepsLeft = in.getStepsLeft(),
                                   .closeness = in.getCloseness(),
                                   .state = named(legChart, viewOf(in.getLegs()))};
    world_.units.edit<Hands>(id) = {.dueAt = in.getHandsAt(),
                                    .load = in.getLoad(),
                                    .goods = goodsOf(in),
                                    .state = named(handChart, viewOf(in.getHands()))};
  }

  void readBuilding(schema::Building::Reader in) {
    const Building building = {.kind = named(rules_.buildings, viewOf(in.getKind())),
                               .owner = seatFrom(1, in.getOwner()),
                               .state = named(buildingChart, viewOf(in.getState())),
                               .recruits = in.getRecruits(),
                               .vacancies = in.getVacancies(),
                               .health = in.getHealth(),
                               .at = onMap(in.getX(), in.getY()),
                               .dueAt = in.getReadyAt(),
                               .raidAt = in.getRaidAt(),
                               .supply = {in.getSupply()},
                               .shipment = {in.getShipment()},
                               .stock = stockOf(in.getStock())};
    require(building.owner == world_.ownerOf(building.at), "it is not on its owner's land");
    require(world_.isOpen(building.at), "it stands on solid terrain");
    require((building.state == BuildingState::Governing) == (building.kind == rules_.hall),
            "halls, and only halls, are governing");
    world_.buildings.edit({in.getId()}) = building;
  }

  void readOrder(schema::Order::Reader in) {
    require(world_.buildings.contains({in.getFrom()}), "it names a building that is gone");
    world_.orders.edit({in.getId()}) = {.owner = seatFrom(1, in.getOwner()),
                                        .purpose = enumUpTo(Purpose::Labour, in.getPurpose()),
                                        .goods = goodsOf(in),
                                        .amount = in.getAmount(),
                                        .from = {in.getFrom()},
                                        .to = {in.getTo()},
                                        .worker = {in.getWorker()},
                                        .ticket = in.getTicket()};
  }

  void readMessage(schema::Message::Reader in) {
    require(in.getTo() != 0, "a message is for nobody");
    world_.stage.send({.topic = enumUpTo(Topic::Trodden, in.getTopic()),
                       .seat = seatFrom(raiders, in.getSeat()),
                       .amount = in.getAmount(),
                       .to = in.getTo(),
                       .unit = {in.getUnit()}});
  }

  World& world_;
  const Rules& rules_;
  int seatsRead_ = 0;
};

std::unique_ptr<World> readWorld(const Rules& rules, schema::State::Reader in) {
  const unsigned seats = in.getPlayers().size();
  require(seats >= 1 && seats <= mostPlayers, "it has no players, or too many");
  require(in.getCamps() >= seats && in.getCamps() <= mostCamps &&
              in.getCamps() <= in.getBuildings().size(),
          "the number of camps does not fit its players and buildings");
  auto world = std::make_unique<World>(rules, in.getSeed(), in.getCamps(), seats);
  WorldReader(*world).read(in);
  return world;
}

std::unique_ptr<World> readSoundWorld(const Rules& rules, schema::State::Reader in) {
  require(in.getAge() <= greatestAge, "it is too old");
  auto world = readWorld(rules, in);
  world->buildings.forEach([&](BuildingId id) {
    require(world->buildingAt(world->cellOf(id)) == id, "two buildings share a cell");
  });
  if (const std::string broken = brokenInvariant(*world); !broken.empty()) refuse(broken);
  return world;
}

Bytes wholeWords(Bytes bytes) {
  require(!bytes.empty() && bytes.size() % sizeof(capnp::word) == 0, "it is empty or cut off");
  return bytes;
}

Game readGame(const Rules& rules, Bytes state) try {
  const Decoded<schema::State> in(wholeWords(state));
  Game game{readSoundWorld(rules, *in)};
  require(in->getSlots().size() <= Slots::capacity, "it has too many slots");
  for (const auto slot : in->getSlots()) {
    const std::string name(viewOf(slot.getName()));
    if (const Refusal refusal = game.slots.checkName(name); !refusal.empty()) refuse(refusal);
    const Bytes bytes(slot.getState().begin(), slot.getState().size());
    try {
      const Decoded<schema::State> saved(wholeWords(bytes));
      require(saved->getSlots().size() == 0, "it has slots of its own");
      readSoundWorld(rules, *saved);
    } catch (const Error& error) {
      throw error.at("slot " + name);
    }
    game.slots.put(name, toBuffer(bytes));
  }
  return game;
} catch (const kj::Exception&) {
  refuse("its structure is damaged");
}

}  // namespace

std::unique_ptr<World> readSlot(const Rules& rules, Bytes state) {
  return readWorld(rules, *Decoded<schema::State>(state));
}

Game readSavedGame(const Rules& rules, Bytes state) try {
  return readGame(rules, state);
} catch (const Error& error) {
  refuse(
      fmt::format("not a saved colony: {}; use an intact save, with the config that it was "
                  "played with",
                  error.what()));
}

}  // namespace replay::colony
