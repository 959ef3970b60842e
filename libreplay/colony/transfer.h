#pragma once

// Moves each field between the world and a State of formats/colony.capnp.

#include <fmt/format.h>

#include <numeric>

#include "colony.capnp.h"
#include "colony/building_actor.h"
#include "colony/capnp_text.h"
#include "colony/unit_actor.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay::colony {

[[noreturn]] inline void refuse(const std::string& problem) {
  throw Error(ErrorCode::BadInput, problem);
}

inline void require(bool condition, std::string_view problem) {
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

/// One field of a generated Reader or Builder. Only the accessors that are called have to exist.
template <typename Struct, typename Get, typename Set, typename Init>
struct Field {
  Field(const char* called, Struct holder, Get, Set, Init) : name(called), io(holder) {}

  auto get() { return Get()(io); }
  void set(auto value) { Set()(io, value); }
  auto init(unsigned size) { return Init()(io, size); }

  const char* name;
  Struct io;
};
#define FIELD(io, Name)                                   \
  Field(                                                  \
      #Name, io, [](auto in) { return in.get##Name(); },  \
      [](auto out, auto value) { out.set##Name(value); }, \
      [](auto out, unsigned size) { return out.init##Name(size); })

/// An empty account is left out, so that goods which a config adds change nothing until used.
inline bool isTraded(Account account) { return account.made != 0 || account.used != 0; }

inline void writeSlot(schema::Slot::Builder out, const std::string& name, const Buffer& save) {
  out.setName(textOf(name));
  out.setState(kj::arrayPtr(save.data(), save.size()));
}

/// Whether saving writes an object's texts and lists, or only makes a key that stands for them.
enum class Pointers { Written, Keyed };

/// Lists each field of a state once. It saves a const World into Builders, and fills an empty one
/// from Readers. Loading checks each value that will be used as an index.
template <typename AnyWorld, Pointers pointers = Pointers::Written>
class Transfer {
  static constexpr bool isLoading = !std::is_const_v<AnyWorld>;
  static constexpr bool isKeyed = pointers == Pointers::Keyed;
  template <typename Struct>
  using Io = std::conditional_t<isLoading, typename Struct::Reader, typename Struct::Builder>;

 public:
  explicit Transfer(AnyWorld& world) : world_(world), rules_(world.rules) {}

  /// The fields of a State that are no lists. Loading has read the land's already.
  void numbers(auto io) {
    if constexpr (!isLoading) {
      io.setSeed(world_.land.seed());
      io.setCamps(world_.land.camps());
    }
    number(FIELD(io, Age), world_.stage.now);
    number(FIELD(io, Random), world_.stage.random.state);
  }

  void state(auto io) {
    numbers(io);
    const auto units =
        ids(world_.units, FIELD(io, FreeUnits), FIELD(io, Workers), FIELD(io, Raiders));
    const auto buildings = ids(world_.buildings, FIELD(io, FreeBuildings), FIELD(io, Buildings));
    const auto orders = ids(world_.orders, FIELD(io, FreeOrders), FIELD(io, Orders));

    std::vector<Seat> seats(world_.seats());
    std::iota(seats.begin(), seats.end(), 1);
    std::vector<UnitId> workers;
    std::vector<UnitId> strangers;
    for (const UnitId id : units) {
      (world_.units.get(id).owner == raiders ? strangers : workers).push_back(id);
    }
    std::vector<Goods> traded;
    for (Goods goods = 0; goods < rules_.goods.size(); ++goods) {
      if (isTraded(world_.ledger[goods])) traded.push_back(goods);
    }

    list(FIELD(io, Players), seats, &Transfer::player);
    list(FIELD(io, Workers), workers, &Transfer::unit);
    list(FIELD(io, Raiders), strangers, &Transfer::unit);
    list(FIELD(io, Buildings), buildings, &Transfer::building);
    list(FIELD(io, Orders), orders, &Transfer::order);
    list(FIELD(io, Messages), world_.stage.unread(), &Transfer::message);
    list(FIELD(io, Ledger), traded, &Transfer::account);
  }

  void player(Io<schema::Player> io, Seat seat) {
    number(FIELD(io, Id), seat);
    if (isLoading) require(seat == ++seatsDone_, "players must be numbered from 1, in order");
    auto& [delivered, built, crafted, defeated] = at(world_.scores, seat);
    number(FIELD(io, Delivered), delivered);
    number(FIELD(io, Built), built);
    number(FIELD(io, Crafted), crafted);
    number(FIELD(io, Defeated), defeated);
    auto& player = playerAt(world_, seat);
    number(FIELD(io, Tickets), player.tickets);
    if constexpr (isLoading) {
      player.said = viewOf(io.getSaid());
      require(player.said.size() <= longestChat && isPrintable(player.said),
              "its chat line is too long or not printable");
    } else if constexpr (isKeyed) {
      key_ = gameplay::hashOfBytes(asBytes(player.said), key_);
    } else {
      io.setSaid(textOf(player.said));
    }
    levels(FIELD(io, Undo), player.history.undo);
    levels(FIELD(io, Redo), player.history.redo);
  }

  void edit(Io<schema::Edit> io, auto& edit) {
    enumerator(FIELD(io, Action), edit.action, Action::DropOrder);
    const gameplay::Names& kinds =
        edit.action >= Action::AddOrder ? rules_.goods : rules_.buildings;
    if (edit.action != Action::Post) name(FIELD(io, Kind), edit.kind, kinds);
    number(FIELD(io, Amount), edit.amount);
    number(FIELD(io, Finished), edit.finished);
    number(FIELD(io, Subject), edit.subject);
    cell(FIELD(io, X), FIELD(io, Y), edit.at);
    cell(FIELD(io, OtherX), FIELD(io, OtherY), edit.other, Place::OnMapOrNowhere);
    number(FIELD(io, Health), edit.health);
    stock(FIELD(io, Stock), edit.stock);
  }

  void unit(Io<schema::Unit> io, UnitId id) {
    number(FIELD(io, Id), id.value);
    auto& unit = at(world_.units.column(), id.slot());
    name(FIELD(io, Kind), unit.kind, rules_.units);
    seat(FIELD(io, Owner), unit.owner, raiders);
    number(FIELD(io, Health), unit.health);
    number(FIELD(io, Recruited), unit.recruited);
    cell(FIELD(io, PostX), FIELD(io, PostY), unit.post, Place::OnMapOrNowhere);
    number(FIELD(io, Home), unit.home.value);
    number(FIELD(io, Order), unit.order.value);
    number(FIELD(io, From), unit.from.value);
    number(FIELD(io, To), unit.to.value);
    number(FIELD(io, Foe), unit.foe.value);
    number(FIELD(io, HungryAt), unit.hungryAt);
    number(FIELD(io, AbilityAt), unit.abilityAt);
    number(FIELD(io, GivesUpAt), unit.givesUpAt);

    auto& mind = at(world_.units.template column<Mind>(), id.slot());
    states(FIELD(io, Mind), mind.stack);
    number(FIELD(io, MindAt), mind.dueAt);

    auto& legs = at(world_.units.template column<Legs>(), id.slot());
    cell(FIELD(io, X), FIELD(io, Y), legs.at);
    cell(FIELD(io, GoalX), FIELD(io, GoalY), legs.goal);
    number(FIELD(io, LegsAt), legs.dueAt);
    number(FIELD(io, StepsLeft), legs.stepsLeft);
    number(FIELD(io, Closeness), legs.closeness);
    name(FIELD(io, Legs), legs.state, legChart);

    auto& hands = at(world_.units.template column<Hands>(), id.slot());
    number(FIELD(io, HandsAt), hands.dueAt);
    number(FIELD(io, Load), hands.load);
    name(FIELD(io, Goods), hands.goods, rules_.goods);
    name(FIELD(io, Hands), hands.state, handChart);
  }

  void building(Io<schema::Building> io, BuildingId id) {
    number(FIELD(io, Id), id.value);
    auto& building = at(world_.buildings.column(), id.slot());
    name(FIELD(io, Kind), building.kind, rules_.buildings);
    seat(FIELD(io, Owner), building.owner, 1);
    name(FIELD(io, State), building.state, buildingChart);
    number(FIELD(io, Recruits), building.recruits);
    number(FIELD(io, Vacancies), building.vacancies);
    number(FIELD(io, Health), building.health);
    cell(FIELD(io, X), FIELD(io, Y), building.at);
    number(FIELD(io, ReadyAt), building.dueAt);
    number(FIELD(io, RaidAt), building.raidAt);
    number(FIELD(io, Supply), building.supply.value);
    number(FIELD(io, Shipment), building.shipment.value);
    stock(FIELD(io, Stock), building.stock);
    if (!isLoading) return;
    require(building.owner == world_.ownerOf(building.at), "it is not on its owner's land");
    require(world_.isOpen(building.at), "it stands on solid terrain");
    require((building.state == BuildingState::Governing) == (building.kind == rules_.hall),
            "halls, and only halls, are governing");
  }

  void order(Io<schema::Order> io, OrderId id) {
    number(FIELD(io, Id), id.value);
    auto& order = at(world_.orders.column(), id.slot());
    number(FIELD(io, From), order.from.value);
    if (isLoading)
      require(world_.buildings.contains(order.from), "it names a building that is gone");
    seat(FIELD(io, Owner), order.owner, 1);
    enumerator(FIELD(io, Purpose), order.purpose, Purpose::Labour);
    name(FIELD(io, Goods), order.goods, rules_.goods);
    number(FIELD(io, Amount), order.amount);
    number(FIELD(io, To), order.to.value);
    number(FIELD(io, Worker), order.worker.value);
    number(FIELD(io, Ticket), order.ticket);
  }

  void message(Io<schema::Message> io, Message message) {
    number(FIELD(io, To), message.to);
    if (isLoading) require(message.to != 0, "a message is for nobody");
    enumerator(FIELD(io, Topic), message.topic, Topic::Trodden);
    seat(FIELD(io, Seat), message.seat, raiders);
    number(FIELD(io, Amount), message.amount);
    number(FIELD(io, Unit), message.unit.value);
    if constexpr (isLoading) world_.stage.send(message);
  }

  void account(Io<schema::Account> io, Goods goods) {
    name(FIELD(io, Goods), goods, rules_.goods);
    number(FIELD(io, Made), at(world_.ledger, goods).made);
    number(FIELD(io, Used), at(world_.ledger, goods).used);
  }

  /// With Pointers::Keyed: a hash of the texts and lists that were left out.
  [[nodiscard]] std::uint64_t key() const { return key_; }

 private:
  // Each of the rest saves or loads one kind of value.

  void number(auto field, auto& value) {
    if constexpr (isLoading) {
      value = field.get();
    } else {
      field.set(value);
    }
  }

  void name(auto field, auto& value, const auto& table) {
    if constexpr (isLoading) {
      value = named(table, viewOf(field.get()));
    } else if constexpr (isKeyed) {
      key_ = gameplay::mix(key_, static_cast<std::uint64_t>(value));
    } else {
      field.set(textOf(table.nameOf(value)));
    }
  }

  template <typename Enum>
  void enumerator(auto field, auto& value, Enum last) {
    using Stored = decltype(field.get());
    if constexpr (isLoading) {
      require(field.get() <= static_cast<Stored>(last), "an enumeration is out of range");
      value = static_cast<Enum>(field.get());
    } else {
      field.set(static_cast<Stored>(value));
    }
  }

  void seat(auto field, auto& seat, Seat least) {
    number(field, seat);
    if (isLoading) require(seat >= least && seat <= world_.seats(), "there is no such player");
  }

  enum class Place { OnMap, OnMapOrNowhere };
  void cell(auto x, auto y, auto& cell, Place place = Place::OnMap) {
    number(x, cell.x);
    number(y, cell.y);
    if (!isLoading || (place == Place::OnMapOrNowhere && cell == nowhere)) return;
    require(world_.land.contains(cell), "a cell is off the map");
  }

  void stock(auto field, Stock& stock) {
    for (const auto amount : field.get()) {
      require(amount.getAmount() <= stockLimit, "a stock is too large");
      stock[named(rules_.goods, viewOf(amount.getGoods()))] = amount.getAmount();
    }
  }
  void stock(auto field, const Stock& stock) {
    if constexpr (isKeyed) return void(key_ = gameplay::hashOf(stock, key_));
    const unsigned count = mostGoods - std::ranges::count(stock, 0);
    if (count == 0) return;
    auto amounts = field.init(count);
    unsigned index = 0;
    for (Goods goods = 0; goods < mostGoods; ++goods) {
      if (stock[goods] == 0) continue;
      amounts[index].setGoods(textOf(rules_.goods.nameOf(goods)));
      amounts[index++].setAmount(stock[goods]);
    }
  }

  void states(auto field, gameplay::StateStack<MindState>& stack) {
    std::string_view names = viewOf(field.get());
    for (std::size_t depth = 0; depth < gameplay::StateStack<MindState>::capacity; ++depth) {
      const std::size_t space = names.find(' ');
      const MindState state = named(mindChart, names.substr(0, space));
      depth == 0 ? stack.replace(state) : stack.push(state);
      if (space == std::string_view::npos) return;
      names.remove_prefix(space + 1);
    }
    refuse("its mind has too many states");
  }
  void states(auto field, const gameplay::StateStack<MindState>& stack) {
    if constexpr (isKeyed) return void(key_ = gameplay::hashOf(stack, key_));
    std::string names;
    for (const MindState state : stack.states()) {
      names.append(names.empty() ? "" : " ").append(mindChart.nameOf(state));
    }
    field.set(textOf(names));
  }

  void levels(auto field, gameplay::EditStack<Edit>& stack) {
    std::vector<Edit> edits;
    for (const auto level : field.get()) {
      require(level.size() >= 1 && level.size() <= mostEditsInCommand,
              "a level of its history is empty or too long");
      edits.clear();
      for (const auto in : level) edit(in, edits.emplace_back());
      stack.push(edits);
    }
  }
  void levels(auto field, const gameplay::EditStack<Edit>& stack) {
    if constexpr (isKeyed) return void(key_ = stack.hash(key_));
    auto levels = field.init(stack.sizes().size());
    const Edit* next = stack.edits().data();
    for (unsigned level = 0; level < levels.size(); ++level) {
      for (auto out : levels.init(level, stack.sizes()[level])) edit(out, *next++);
    }
  }

  /// Saving makes an element for each of `keys`. In loading, each element holds its own key.
  void list(auto field, const auto& keys, auto transfer) {
    if constexpr (isLoading) {
      for (const auto in : field.get()) {
        try {
          (this->*transfer)(in, {});
        } catch (const Error& error) {
          if constexpr (requires { in.getId(); }) {
            throw error.at(fmt::format("{}[id={}]", toLower(field.name), in.getId()));
          }
          throw;
        }
      }
    } else if (!keys.empty()) {
      auto elements = field.init(keys.size());
      for (unsigned index = 0; const auto& key : keys) (this->*transfer)(elements[index++], key);
    }
  }

  /// Transfers a pool's ids, and returns those whose objects are to be saved.
  template <typename Pool>
  std::vector<typename Pool::Key> ids(Pool& pool, auto freeIds, auto... lists) {
    require((std::uint64_t{freeIds.get().size()} + ... + lists.get().size()) <= pool.room(),
            "there are too many objects");
    std::vector<typename Pool::Key> live;
    std::vector<typename Pool::Key> free;
    const auto collect = [&](auto list) {
      for (const auto object : list) live.push_back({object.getId()});
    };
    (collect(lists.get()), ...);
    for (const std::uint32_t id : freeIds.get()) free.push_back({id});
    require(pool.restore(live, free), "an id is repeated, missing or out of range");
    return {};
  }
  template <typename Pool>
  std::vector<typename Pool::Key> ids(const Pool& pool, auto freeIds, auto...) {
    const auto free = pool.freeIds();
    auto values = freeIds.init(free.size());
    for (unsigned index = 0; index < free.size(); ++index) values.set(index, free[index].value);
    return pool.sortedIds();
  }

  template <typename T>
  static T& at(gameplay::Column<T>& column, std::uint32_t index) {
    return column.edit(index);
  }
  template <typename T>
  static const T& at(const gameplay::Column<T>& column, std::uint32_t index) {
    return column[index];
  }
  static Player& playerAt(World& world, Seat seat) { return world.editPlayer(seat); }
  static const Player& playerAt(const World& world, Seat seat) { return world.player(seat); }

  AnyWorld& world_;
  const Rules& rules_;
  int seatsDone_ = 0;
  std::uint64_t key_ = 0;
};
#undef FIELD

}  // namespace replay::colony
