#pragma once

// The colony's passive data. formats/colony.capnp has the same fields.

#include "colony/rules.h"
#include "gameplay/actor.h"
#include "gameplay/cell.h"
#include "gameplay/pool.h"
#include "gameplay/state_machine.h"

namespace replay::colony {

using gameplay::Area;
using gameplay::Cell;
using gameplay::cellAt;
using gameplay::never;
using gameplay::nowhere;
using gameplay::Time;

/// Players count from 1.
using Seat = std::uint8_t;
constexpr Seat raiders = 0;

struct Unit;
struct Building;
struct Order;
using UnitId = gameplay::Id<Unit>;
using BuildingId = gameplay::Id<Building>;
using OrderId = gameplay::Id<Order>;

struct Unit {
  KindIndex kind = 0;
  Seat owner = raiders;
  std::uint8_t health = 0;
  bool recruited = false;
  Cell post;
  BuildingId home;  ///< A hall: its own, or the one that it raids.
  OrderId order;
  BuildingId from;
  BuildingId to;
  UnitId foe;
  Time hungryAt = never;
  Time abilityAt = 0;
  Time givesUpAt = 0;
};

// A unit's three machines are components of their own, since every tick reads their deadlines.

enum class MindState : std::uint8_t {
  Idle,
  Fetching,
  Delivering,
  Labouring,
  Marching,
  Holding,
  Eating,
  Fighting,
  Fleeing,
  Raiding,
  Leaving,
  // Parents only.
  Peaceful,
  Alive,
};

struct Mind {
  gameplay::StateStack<MindState> stack;
  Time dueAt = never;
};

enum class LegState : std::uint8_t { Standing, Planning, Walking, Blocked, Stunned, Free };

struct Legs {
  Cell at;
  Cell goal;
  Time dueAt = never;
  std::uint16_t stepsLeft = 0;
  std::uint8_t closeness = 0;
  LegState state = LegState::Standing;
};

enum class HandState : std::uint8_t {
  Empty,
  Carrying,
  Lifting,
  Lowering,
  Hammering,
  Striking,
  Battering,
};

struct Hands {
  Time dueAt = never;
  std::uint16_t load = 0;
  Goods goods = food;
  HandState state = HandState::Empty;
};

enum class BuildingState : std::uint8_t {
  Site,
  Rising,
  Standing,
  Governing,
  Waiting,
  Crafting,
  Armed,
  Rearming,
  Any,  // The parent of the rest.
};

struct Building {
  KindIndex kind = 0;
  Seat owner = 0;
  BuildingState state = BuildingState::Site;
  std::uint8_t recruits = 0;
  std::uint16_t vacancies = 0;
  std::uint16_t health = 0;
  Cell at;
  Time dueAt = never;
  Time raidAt = never;
  OrderId supply;
  OrderId shipment;
  Stock stock{};

  [[nodiscard]] bool finished() const { return state > BuildingState::Rising; }
};

enum class Purpose : std::uint8_t { Command, Supply, Labour };

struct Order {
  Seat owner = 0;
  Purpose purpose = Purpose::Command;
  Goods goods = food;
  std::uint8_t amount = 0;
  BuildingId from;
  BuildingId to;
  UnitId worker;
  std::uint32_t ticket = 0;
};

enum class Topic : std::uint8_t {
  Attacked,
  Healed,
  Stunned,
  Posted,
  Hunt,
  WayChanged,
  Recalled,
  // To buildings.
  Battered,
  Raised,
  Trodden,
};

struct Message {
  Topic topic = Topic::Attacked;
  Seat seat = 0;
  std::uint16_t amount = 0;
  std::uint32_t to = 0;
  UnitId unit;
};

/// Players keep a score of the first four.
enum class Deed : std::uint8_t { Delivered, Built, Crafted, Defeated, Raided, Died, Overran };
using Score = std::array<std::uint32_t, 4>;

struct Event {
  Deed deed = Deed::Delivered;
  Seat seat = 0;
  Cell at;
};

struct Account {
  std::uint32_t made = 0;
  std::uint32_t used = 0;
};

enum class Action : std::uint8_t { Post, Place, Remove, AddOrder, DropOrder };

/// One reversible change. An undo gives a building or an order a new id, so an edit names the
/// first by its cell and the second by its ticket.
struct Edit {
  Action action = Action::Post;
  KindIndex kind = 0;
  std::uint8_t amount = 0;
  bool finished = false;
  std::uint32_t subject = 0;
  Cell at;
  Cell other;
  std::uint32_t health = 0;
  Stock stock{};
};

using Stage = gameplay::Stage<Message, Event>;
using Actor = gameplay::Actor<Message, Event>;

}  // namespace replay::colony
