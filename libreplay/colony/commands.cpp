#include "colony/commands.h"

#include <fmt/format.h>

#include "colony.capnp.h"
#include "colony/capnp_text.h"
#include "colony/effects.h"
#include "core/text.h"
#include "replay/capnp.h"

namespace replay::colony {
namespace {

using schema::Command;

constexpr int mostRecruitsPerHall = 8;

Refusal refuseName(std::string_view what, std::string_view name, const gameplay::Names& names) {
  constexpr std::size_t longestShown = 40;
  name = name.substr(0, longestShown);
  return fmt::format("unknown {} \"{}\"; {}", what, printable(name), names.suggest(name));
}

Refusal refuseTooMany() {
  return fmt::format("one command can change at most {} things", mostEditsInCommand);
}

Refusal checkOwnBuilding(const World& world, Seat seat, BuildingId id) {
  const Building* building = world.buildings.find(id);
  if (building == nullptr) return fmt::format("there is no building {}", id.value);
  return building->owner == seat ? Refusal() : fmt::format("building {} is not yours", id.value);
}

/// Turns an undoable command into edits that have passed their checks.
class Planner {
 public:
  Planner(const World& world, Seat seat, std::vector<Edit>& edits)
      : world_(world), seat_(seat), edits_(edits) {}

  Refusal plan(Command::Reader command) {
    return command.isBatch() ? batch(command.getBatch().getCommands()) : single(command);
  }

 private:
  Refusal batch(capnp::List<Command>::Reader commands) {
    if (commands.size() == 0) return "the batch is empty";
    for (unsigned index = 0; index < commands.size(); ++index) {
      const Refusal refusal = single(commands[index]);
      if (!refusal.empty()) return fmt::format("command {} of the batch: {}", index + 1, refusal);
    }
    return {};
  }

  Refusal single(Command::Reader command) {
    switch (command.which()) {
      case Command::MOVE: {
        const auto move = command.getMove();
        return post({move.getUnit()}, {move.getX(), move.getY()});
      }
      case Command::MARCH:
        return march(command.getMarch());
      case Command::HAUL:
        return haul(command.getHaul());
      case Command::CANCEL:
        return cancel({command.getCancel().getOrder()});
      case Command::BUILD:
        return build(command.getBuild());
      case Command::DEMOLISH:
        return demolish({command.getDemolish().getBuilding()});
      default:
        return "only move, march, haul, cancel, build and demolish can be in a batch";
    }
  }

  Refusal add(const Edit& edit) {
    if (edits_.size() == mostEditsInCommand) return refuseTooMany();
    Refusal refusal = checkEdit(world_, seat_, edit, edits_);
    edits_.push_back(edit);
    return refusal;
  }

  Refusal post(UnitId id, Cell at) {
    const Unit* unit = world_.units.find(id);
    return add({.subject = id.value, .at = at, .other = unit != nullptr ? unit->post : nowhere});
  }

  Refusal march(Command::March::Reader march) {
    if (march.getUnits().size() == 0) return "no units are named";
    for (const std::uint32_t unit : march.getUnits()) {
      Refusal refusal = post({unit}, {march.getX(), march.getY()});
      if (!refusal.empty()) return refusal;
    }
    return {};
  }

  Refusal haul(Command::Haul::Reader haul) {
    const std::string_view name = viewOf(haul.getGoods());
    const std::optional<Goods> goods = world_.rules.goods.find(name);
    if (!goods) return refuseName("goods", name, world_.rules.goods);
    if (haul.getAmount() < 1 || haul.getAmount() > stockLimit) {
      return fmt::format("the amount must be 1 to {}", stockLimit);
    }
    for (const std::uint32_t end : {haul.getFrom(), haul.getTo()}) {
      if (Refusal refusal = checkOwnBuilding(world_, seat_, {end}); !refusal.empty())
        return refusal;
    }
    if (haul.getFrom() == haul.getTo()) return "a haul needs two different buildings";
    const Building& from = world_.buildings.get({haul.getFrom()});
    const Building& to = world_.buildings.get({haul.getTo()});
    if (!from.finished() || (from.stock[*goods] == 0 && !world_.kindOf(from).yields(*goods))) {
      return fmt::format("building {} has no {}", haul.getFrom(), name);
    }
    if (to.finished() && !world_.kindOf(to).stores() && world_.kindOf(to).takes[*goods] == 0) {
      return fmt::format("building {} takes no {}", haul.getTo(), name);
    }
    return add({.action = Action::AddOrder,
                .kind = *goods,
                .amount = static_cast<std::uint8_t>(haul.getAmount()),
                .at = from.at,
                .other = to.at});
  }

  Refusal cancel(OrderId id) {
    const Order* order = world_.orders.find(id);
    if (order == nullptr) return fmt::format("there is no order {}", id.value);
    if (order->owner != seat_ || order->purpose != Purpose::Command) {
      return fmt::format("order {} was not given by you", id.value);
    }
    return add(droppingOf(world_, *order));
  }

  Refusal build(Command::Build::Reader build) {
    const std::string_view name = viewOf(build.getKind());
    const std::optional<KindIndex> kind = world_.rules.buildings.find(name);
    if (!kind) return refuseName("building", name, world_.rules.buildings);
    return add({.action = Action::Place,
                .kind = *kind,
                .at = {build.getX(), build.getY()},
                .health = static_cast<std::uint32_t>(world_.rules.buildings[*kind].health)});
  }

  Refusal demolish(BuildingId id) {
    if (Refusal refusal = checkOwnBuilding(world_, seat_, id); !refusal.empty()) return refusal;
    // Its hauls are cancelled one by one, so that an undo brings them back with it.
    world_.orders.forEach([&](OrderId orderId) {
      const Order& order = world_.orders.get(orderId);
      if (order.purpose != Purpose::Command || (order.from != id && order.to != id)) return;
      const Edit drop = droppingOf(world_, order);
      if (edits_.size() < mostEditsInCommand && checkEdit(world_, seat_, drop, edits_).empty()) {
        edits_.push_back(drop);
      }
    });
    const Building& building = world_.buildings.get(id);
    return add({.action = Action::Remove,
                .kind = building.kind,
                .finished = building.finished(),
                .at = building.at});
  }

  const World& world_;
  Seat seat_;
  std::vector<Edit>& edits_;
};

Refusal perform(World& world, Seat seat, Command::Reader command, std::vector<Edit>& edits) {
  edits.clear();
  Refusal refusal = Planner(world, seat, edits).plan(command);
  if (!refusal.empty()) return refusal;
  applyEdits(world, seat, edits);
  world.editPlayer(seat).history.did(edits);
  return {};
}

Refusal revisit(World& world, Seat seat, bool undo, std::vector<Edit>& edits) {
  const std::string_view verb = undo ? "undo" : "redo";
  const auto& stack = undo ? world.player(seat).history.undo : world.player(seat).history.redo;
  if (stack.empty()) return fmt::format("there is nothing to {}", verb);
  edits.clear();
  for (const Edit& edit : stack.top()) {
    const Refusal refusal = checkEdit(world, seat, edit, edits);
    if (!refusal.empty()) return fmt::format("it is too late to {}: {}", verb, refusal);
    edits.push_back(edit);
  }
  applyEdits(world, seat, edits);
  auto& history = world.editPlayer(seat).history;
  undo ? history.undid(edits) : history.redid(edits);
  return {};
}

Refusal attack(World& world, Seat seat, Command::Attack::Reader attack) {
  const UnitId target{attack.getTarget()};
  const auto units = attack.getUnits();
  if (!world.units.contains(target)) return fmt::format("there is no unit {}", target.value);
  if (world.units.get(target).owner == seat) return fmt::format("unit {} is yours", target.value);
  if (units.size() == 0) return "no units are named";
  if (units.size() > mostEditsInCommand) return refuseTooMany();
  for (const std::uint32_t unit : units) {
    if (Refusal refusal = checkOwnUnit(world, seat, {unit}); !refusal.empty()) return refusal;
    if (!world.routes.inReach(world.cellOf(target), world.cellOf(world.units.get({unit}).home))) {
      return fmt::format("unit {} is too far for unit {}", target.value, unit);
    }
  }
  for (const std::uint32_t unit : units) {
    world.stage.send({.topic = Topic::Hunt, .seat = seat, .to = unit, .unit = target});
  }
  return {};
}

Refusal cast(World& world, Seat seat, UnitId id, UnitId target) {
  if (Refusal refusal = checkOwnUnit(world, seat, id); !refusal.empty()) return refusal;
  if (!world.units.contains(target)) return fmt::format("there is no unit {}", target.value);
  const UnitKind& kind = world.kindOf(world.units.get(id));
  if (world.stage.now < world.units.get(id).abilityAt) {
    return fmt::format("unit {} is not ready", id.value);
  }
  if (distance(world.cellOf(id), world.cellOf(target)) > kind.sight) {
    return fmt::format("unit {} cannot see unit {}", id.value, target.value);
  }
  world.units.edit(id).abilityAt = world.stage.now + kind.cooldown;
  runEffect(world, kind.ability, {seat, world.cellOf(id), id}, target);
  return {};
}

Refusal recruit(World& world, Seat seat, std::string_view name, BuildingId hall) {
  const std::optional<KindIndex> kind = world.rules.units.find(name);
  if (!kind) return refuseName("unit", name, world.rules.units);
  if (world.rules.units[*kind].role == UnitRole::Raider) return "raiders cannot be recruited";
  if (Refusal refusal = checkOwnBuilding(world, seat, hall); !refusal.empty()) return refusal;
  const Building& building = world.buildings.get(hall);
  if (building.kind != world.rules.hall) return fmt::format("building {} is no hall", hall.value);
  if (building.recruits >= mostRecruitsPerHall || world.units.room() == 0) {
    return fmt::format("hall {} is full", hall.value);
  }
  if (!world.pay(hall, world.rules.units[*kind].cost)) {
    return fmt::format("hall {} cannot afford a {}", hall.value, name);
  }
  ++world.buildings.edit(hall).recruits;
  world.units.edit(world.addUnit(*kind, hall, building.at)).recruited = true;
  return {};
}

Refusal chat(World& world, Seat seat, std::string_view text) {
  if (text.empty() || text.size() > longestChat || !isPrintable(text)) {
    return fmt::format("a chat line has 1 to {} bytes of printable text", longestChat);
  }
  world.editPlayer(seat).said = text;
  return {};
}

}  // namespace

// Each command reads all of its payload before it changes anything.
Refusal runCommand(World& world, Slots& slots, Seat seat, Bytes payload,
                   std::vector<Edit>& scratch) try {
  if (payload.empty()) return "the command is empty";
  const Decoded<Command> command(payload);
  switch (command->which()) {
    case Command::UNDO:
    case Command::REDO:
      return revisit(world, seat, command->isUndo(), scratch);
    case Command::ATTACK:
      return attack(world, seat, command->getAttack());
    case Command::CAST:
      return cast(world, seat, {command->getCast().getUnit()}, {command->getCast().getTarget()});
    case Command::RECRUIT:
      return recruit(world, seat, viewOf(command->getRecruit().getKind()),
                     {command->getRecruit().getHall()});
    case Command::SAVE:
      return slots.requestSave(viewOf(command->getSave().getSlot()));
    case Command::LOAD:
      return slots.requestLoad(viewOf(command->getLoad().getSlot()));
    case Command::CHAT:
      return chat(world, seat, viewOf(command->getChat().getText()));
    default:
      if (command->which() > Command::CHAT) return "this kind of command is unknown";
      return perform(world, seat, *command, scratch);
  }
} catch (const kj::Exception&) {
  return "the command is damaged";
}

}  // namespace replay::colony
