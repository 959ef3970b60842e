#include "colony/edits.h"

#include <fmt/format.h>

namespace replay::colony {
namespace {

/// Haul commands leave this many orders to the buildings of each camp.
constexpr std::size_t ordersKeptPerCamp = 64;

Refusal refuseAt(Cell cell, std::string_view problem) {
  return fmt::format("({}, {}) {}", cell.x, cell.y, problem);
}

OrderId orderWith(const World& world, Seat seat, std::uint32_t ticket) {
  for (std::uint32_t slot = 1; slot < world.orders.slots(); ++slot) {
    const Order& order = world.orders.column()[slot];
    if (order.ticket == ticket && order.owner == seat && order.purpose == Purpose::Command) {
      return world.orders.idAt(slot);
    }
  }
  return {};
}

/// The world as it would be after some edits. Trying them and taking them back would not do, as
/// that uses up ids.
class Preview {
 public:
  Preview(const World& world, Seat seat, std::span<const Edit> earlier)
      : world_(world), seat_(seat), earlier_(earlier) {}

  [[nodiscard]] Refusal checkPost(const Edit& edit) const {
    const UnitId id{edit.subject};
    if (Refusal refusal = checkOwnUnit(world_, seat_, id); !refusal.empty()) return refusal;
    if (mentions(Action::Post, edit.subject))
      return fmt::format("unit {} is named twice", id.value);
    const Unit& unit = world_.units.get(id);
    if (unit.post != edit.other) return fmt::format("unit {} has moved on", id.value);
    if (!world_.land.contains(edit.at)) return refuseAt(edit.at, "is off the map");
    const std::optional<Plot> plot = plotAt(edit.at);
    if (isSolidTerrain(edit.at) || (plot && isWall(*plot))) return refuseAt(edit.at, "is blocked");
    if (!world_.routes.inReach(world_.cellOf(id), edit.at) ||
        !world_.routes.inReach(edit.at, world_.cellOf(unit.home))) {
      return refuseAt(edit.at, fmt::format("is too far for unit {}", id.value));
    }
    return {};
  }

  [[nodiscard]] Refusal checkPlace(const Edit& edit) const {
    if (!world_.rules.buildings[edit.kind].buildable) return nameOf(edit) + " cannot be built";
    if (!world_.land.contains(edit.at)) return refuseAt(edit.at, "is off the map");
    if (world_.ownerOf(edit.at) != seat_) return refuseAt(edit.at, "is not on your land");
    if (isSolidTerrain(edit.at)) return refuseAt(edit.at, "is blocked");
    if (plotAt(edit.at)) return refuseAt(edit.at, "is built on");
    if (isWall({edit.kind, edit.finished}) && world_.isOccupied(edit.at)) {
      return refuseAt(edit.at, "has somebody on it");
    }
    if (count(Action::Place) >= world_.buildings.room()) return "there are too many buildings";
    return {};
  }

  [[nodiscard]] Refusal checkRemove(const Edit& edit) const {
    if (!world_.rules.buildings[edit.kind].buildable) return nameOf(edit) + " cannot be demolished";
    const std::optional<Plot> plot = plotAt(edit.at);
    if (!plot || plot->kind != edit.kind || world_.ownerOf(edit.at) != seat_) {
      return refuseAt(edit.at, fmt::format("has no {} of yours", nameOf(edit)));
    }
    if (plot->finished != edit.finished) return refuseAt(edit.at, "has been built on since");
    const bool ordered = std::ranges::any_of(earlier_, [&](const Edit& other) {
      return other.action == Action::AddOrder && (other.at == edit.at || other.other == edit.at);
    });
    return ordered ? refuseAt(edit.at, "is needed by a haul in the same batch") : Refusal();
  }

  [[nodiscard]] Refusal checkAddOrder(const Edit& edit) const {
    for (const Cell end : {edit.at, edit.other}) {
      if (world_.ownerOf(end) != seat_ || !plotAt(end)) {
        return refuseAt(end, "has no building of yours");
      }
    }
    if (!world_.routes.inReach(edit.at, edit.other) ||
        !world_.routes.inReach(edit.other, edit.at)) {
      return "the buildings are too far apart";
    }
    const std::size_t kept = ordersKeptPerCamp * world_.land.camps();
    if (count(Action::AddOrder) + kept >= world_.orders.room()) return "there are too many orders";
    return {};
  }

  [[nodiscard]] Refusal checkDropOrder(const Edit& edit) const {
    const Order* order = world_.orders.find(orderWith(world_, seat_, edit.subject));
    const auto isRemoved = [&](BuildingId id) {
      return std::ranges::any_of(earlier_, [&](const Edit& other) {
        return other.action == Action::Remove && other.at == world_.cellOf(id);
      });
    };
    if (order == nullptr || mentions(Action::DropOrder, edit.subject) || isRemoved(order->from) ||
        isRemoved(order->to)) {
      return "the order is over";
    }
    return order->amount == edit.amount ? Refusal() : "the order is partly delivered";
  }

 private:
  struct Plot {
    KindIndex kind;
    bool finished;
  };

  [[nodiscard]] std::optional<Plot> plotAt(Cell cell) const {
    const auto last = std::find_if(earlier_.rbegin(), earlier_.rend(), [&](const Edit& edit) {
      return edit.at == cell && (edit.action == Action::Place || edit.action == Action::Remove);
    });
    if (last != earlier_.rend()) {
      if (last->action == Action::Remove) return std::nullopt;
      return Plot{last->kind, last->finished};
    }
    const Building* building = world_.buildings.find(world_.buildingAt(cell));
    if (building == nullptr) return std::nullopt;
    return Plot{building->kind, building->finished()};
  }

  [[nodiscard]] bool isWall(Plot plot) const {
    return plot.finished && world_.rules.buildings[plot.kind].role == BuildingRole::Wall;
  }
  [[nodiscard]] bool isSolidTerrain(Cell cell) const {
    return world_.rules.terrain[world_.land.terrainAt(cell)].solid;
  }
  [[nodiscard]] std::size_t count(Action action) const {
    return std::ranges::count(earlier_, action, &Edit::action);
  }
  [[nodiscard]] bool mentions(Action action, std::uint32_t subject) const {
    return std::ranges::any_of(earlier_, [&](const Edit& edit) {
      return edit.action == action && edit.subject == subject;
    });
  }
  [[nodiscard]] const std::string& nameOf(const Edit& edit) const {
    return world_.rules.buildings.nameOf(edit.kind);
  }

  const World& world_;
  Seat seat_;
  std::span<const Edit> earlier_;
};

Edit post(World& world, const Edit& edit) {
  const UnitId id{edit.subject};
  const Cell former = std::exchange(world.units.edit(id).post, edit.at);
  world.stage.send({.topic = Topic::Posted, .to = id.value});
  return {
      .subject = id.value, .at = former == nowhere ? world.cellOf(id) : former, .other = edit.at};
}

Edit place(World& world, const Edit& edit) {
  const BuildingId id = world.addSite(edit.kind, edit.at);
  world.buildings.edit(id).health = edit.health;
  world.grant(id, edit.stock);
  if (edit.finished) world.finish(id);
  return {.action = Action::Remove, .kind = edit.kind, .finished = edit.finished, .at = edit.at};
}

Edit remove(World& world, Edit edit) {
  const BuildingId id = world.buildingAt(edit.at);
  edit.action = Action::Place;
  edit.health = world.buildings.get(id).health;
  edit.stock = world.buildings.get(id).stock;
  world.removeBuilding(id);
  return edit;
}

Edit addOrder(World& world, Seat seat, Edit edit) {
  if (edit.subject == 0) edit.subject = ++world.editPlayer(seat).tickets;
  world.addOrder({.owner = seat,
                  .goods = edit.kind,
                  .amount = edit.amount,
                  .from = world.buildingAt(edit.at),
                  .to = world.buildingAt(edit.other),
                  .ticket = edit.subject});
  edit.action = Action::DropOrder;
  return edit;
}

Edit applyEdit(World& world, Seat seat, Edit edit) {
  switch (edit.action) {
    case Action::Post:
      return post(world, edit);
    case Action::Place:
      return place(world, edit);
    case Action::Remove:
      return remove(world, edit);
    case Action::AddOrder:
      return addOrder(world, seat, edit);
    default:
      world.dropOrder(orderWith(world, seat, edit.subject));
      edit.action = Action::AddOrder;
      return edit;
  }
}

}  // namespace

Refusal checkOwnUnit(const World& world, Seat seat, UnitId id) {
  const Unit* unit = world.units.find(id);
  if (unit == nullptr) return fmt::format("there is no unit {}", id.value);
  return unit->owner == seat ? Refusal() : fmt::format("unit {} is not yours", id.value);
}

Refusal checkEdit(const World& world, Seat seat, const Edit& edit, std::span<const Edit> earlier) {
  const Preview preview(world, seat, earlier);
  switch (edit.action) {
    case Action::Post:
      return preview.checkPost(edit);
    case Action::Place:
      return preview.checkPlace(edit);
    case Action::Remove:
      return preview.checkRemove(edit);
    case Action::AddOrder:
      return preview.checkAddOrder(edit);
    default:
      return preview.checkDropOrder(edit);
  }
}

void applyEdits(World& world, Seat seat, std::span<Edit> edits) {
  for (Edit& edit : edits) edit = applyEdit(world, seat, edit);
  std::ranges::reverse(edits);
}

Edit droppingOf(const World& world, const Order& order) {
  return {.action = Action::DropOrder,
          .kind = order.goods,
          .amount = order.amount,
          .subject = order.ticket,
          .at = world.cellOf(order.from),
          .other = world.cellOf(order.to)};
}

}  // namespace replay::colony
