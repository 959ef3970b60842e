#include "colony/ai_moves.h"

#include <fmt/format.h>

#include "colony/capnp_text.h"

namespace replay::colony {
namespace {

constexpr int mostSites = 4;
constexpr std::size_t mostHauls = 3;
constexpr int largestSquad = 8;
constexpr int mostRecruits = 6;
/// How many an AI wants in a camp, by BuildingRole.
constexpr std::array<int, 6> wantedOfRole = {2, 1, 6, 3, 24, 6};

constexpr std::array<std::string_view, 6> openings = {
    "we need more", "who took the", "plenty of", "hauling", "trade you for", "¡ojo! guard the"};
constexpr std::array<std::string_view, 3> slotNames = {"quick", "auto", "before-raid"};

}  // namespace

bool Moves::survey(const ColonyModel& model, std::string_view source) {
  const World& world = *(world_ = &model.world());
  slots_ = &model.slots();
  seat_ = world.seatOf(source);
  const int owned = (world.land.camps() - seat_) / world.seats() + 1;
  camp_ = world.land.areaOf(seat_ - 1 + world.seats() * static_cast<int>(random.below(owned)));

  hall_ = {};
  sites_ = 0;
  buildings_.clear();
  world.buildings.forEach([&](BuildingId id) {
    const Building& building = world.buildings.get(id);
    if (!camp_.contains(building.at)) return;
    buildings_.push_back(id);
    if (building.kind == world.rules.hall) hall_ = id;
    if (!building.finished()) ++sites_;
  });
  if (!hall_) return false;

  for (auto* list : {&units_, &guards_, &intruders_, &rivals_}) list->clear();
  int workers = 0;
  world.units.forEach([&](UnitId id) {
    const Unit& unit = world.units.get(id);
    if (unit.owner == seat_) {
      if (unit.home != hall_) return;
      const bool isGuard = world.kindOf(unit).role == UnitRole::Guard;
      if (isGuard) guards_.push_back(id);
      // Every other worker is left to its work, however many commands an AI gives.
      if (isGuard || workers++ % 2 == 1) units_.push_back(id);
    } else if (camp_.contains(world.cellOf(id))) {
      intruders_.push_back(id);
    } else if (world.routes.inReach(world.cellOf(id), world.cellOf(hall_))) {
      rivals_.push_back(id);
    }
  });
  hauls_.clear();
  world.orders.forEach([&](OrderId id) {
    const Order& order = world.orders.get(id);
    if (order.purpose == Purpose::Command && camp_.contains(world.cellOf(order.from))) {
      hauls_.push_back(id);
    }
  });
  return true;
}

Cell Moves::drawCell() {
  const int x = random.between(camp_.least.x, camp_.most.x);
  return cellAt(x, random.between(camp_.least.y, camp_.most.y));
}

std::vector<std::uint32_t> Moves::drawSquad(std::span<const UnitId> units) {
  const int size = random.between(1, std::min<int>(largestSquad, units.size()));
  std::vector<std::uint32_t> squad;
  for (const UnitId id : units.subspan(random.below(units.size() - size + 1), size)) {
    squad.push_back(id.value);
  }
  return squad;
}

bool Moves::move(Out out) {
  const Cell cell = drawCell();
  if (units_.empty() || !world_->isOpen(cell)) return false;
  auto move = out.initMove();
  move.setUnit(random.pick(units_).value);
  move.setX(cell.x);
  move.setY(cell.y);
  return true;
}

bool Moves::march(Out out) {
  const Cell cell = drawCell();
  if (units_.empty() || !world_->isOpen(cell)) return false;
  const std::vector<std::uint32_t> squad = drawSquad(guards_.empty() ? units_ : guards_);
  auto march = out.initMarch();
  march.setUnits(kj::arrayPtr(squad.data(), squad.size()));
  march.setX(cell.x);
  march.setY(cell.y);
  return true;
}

bool Moves::haul(Out out) {
  if (hauls_.size() >= mostHauls) return false;
  const auto goods = static_cast<Goods>(random.below(world_->rules.goods.size()));
  const auto nearSomewhere = [&](auto accept) {
    return world_->nearestBuilding(camp_, drawCell(), [&](const Building& building) {
      return building.finished() && accept(building, world_->kindOf(building));
    });
  };
  const BuildingId from = nearSomewhere([&](const Building& building, const BuildingKind& kind) {
    return kind.yields(goods) || (kind.stores() && building.stock[goods] > 0);
  });
  const BuildingId to = nearSomewhere([&](const Building&, const BuildingKind& kind) {
    return kind.stores() || kind.takes[goods] > 0;
  });
  if (!from || !to || from == to) return false;
  auto haul = out.initHaul();
  haul.setGoods(textOf(world_->rules.goods.nameOf(goods)));
  haul.setAmount(random.between(1, 8));
  haul.setFrom(from.value);
  haul.setTo(to.value);
  return true;
}

bool Moves::cancel(Out out) {
  if (hauls_.empty()) return false;
  out.initCancel().setOrder(random.pick(hauls_).value);
  return true;
}

int Moves::countOf(BuildingRole role) const {
  return static_cast<int>(std::ranges::count(buildings_, role, [&](BuildingId id) {
    return world_->kindOf(world_->buildings.get(id)).role;
  }));
}

bool Moves::wants(KindIndex kind) const {
  const BuildingKind& rule = world_->rules.buildings[kind];
  return rule.buildable && sites_ < mostSites &&
         countOf(rule.role) < wantedOfRole[static_cast<int>(rule.role)];
}

// Walls keep off the lanes, so an AI never shuts anything in.
bool Moves::isFreePlot(Cell cell, KindIndex kind) const {
  const bool isWall = world_->rules.buildings[kind].role == BuildingRole::Wall;
  return camp_.contains(cell) && world_->isOpen(cell) && !world_->buildingAt(cell) &&
         Land::isLane(cell) != isWall;
}

void Moves::writeBuild(Out out, KindIndex kind, Cell cell) const {
  auto build = out.initBuild();
  build.setKind(textOf(world_->rules.buildings.nameOf(kind)));
  build.setX(cell.x);
  build.setY(cell.y);
}

bool Moves::build(Out out) {
  const auto kind = static_cast<KindIndex>(random.below(world_->rules.buildings.size()));
  const Cell cell = drawCell();
  if (!wants(kind) || !isFreePlot(cell, kind)) return false;
  writeBuild(out, kind, cell);
  return true;
}

bool Moves::fortify(Out out) {
  const auto kind = static_cast<KindIndex>(random.below(world_->rules.buildings.size()));
  if (world_->rules.buildings[kind].role != BuildingRole::Wall || !wants(kind)) return false;
  const Cell first = drawCell();
  int length = 0;
  while (isFreePlot(first + cellAt(length, 0), kind)) ++length;
  if (length < 2) return false;
  auto commands = out.initBatch().initCommands(length);
  for (int index = 0; index < length; ++index) {
    writeBuild(commands[index], kind, first + cellAt(index, 0));
  }
  return true;
}

bool Moves::batch(Out out) {
  auto commands = out.initBatch().initCommands(2);
  return move(commands[0]) && (haul(commands[1]) || build(commands[1]));
}

// Only what it has enough of, or that nobody works on, so a camp keeps changing and never runs
// down.
bool Moves::demolish(Out out) {
  const BuildingId id = random.pick(buildings_);
  const Building& building = world_->buildings.get(id);
  const BuildingKind& kind = world_->kindOf(building);
  const Order* supply = world_->orders.find(building.supply);
  const bool spare = building.finished()
                         ? countOf(kind.role) >= wantedOfRole[static_cast<int>(kind.role)]
                         : sites_ >= mostSites && (supply == nullptr || !supply->worker);
  if (!kind.buildable || !spare) return false;
  out.initDemolish().setBuilding(id.value);
  return true;
}

bool Moves::canRevisit(const gameplay::EditStack<Edit>& stack) const {
  return !stack.empty() && checkEdit(*world_, seat_, stack.top().front(), {}).empty();
}

bool Moves::undo(Out out) {
  out.setUndo();
  return canRevisit(world_->player(seat_).history.undo);
}

bool Moves::redo(Out out) {
  out.setRedo();
  return canRevisit(world_->player(seat_).history.redo);
}

bool Moves::attack(Out out, std::span<const UnitId> targets, std::span<const UnitId> attackers) {
  if (targets.empty() || attackers.empty()) return false;
  const std::vector<std::uint32_t> squad = drawSquad(attackers);
  auto attack = out.initAttack();
  attack.setUnits(kj::arrayPtr(squad.data(), squad.size()));
  attack.setTarget(random.pick(targets).value);
  return true;
}

bool Moves::defend(Out out) { return attack(out, intruders_, guards_.empty() ? units_ : guards_); }
bool Moves::invade(Out out) { return attack(out, rivals_, guards_); }

bool Moves::cast(Out out) {
  if (units_.empty()) return false;
  const UnitId id = random.pick(units_);
  const Unit& unit = world_->units.get(id);
  const UnitId target =
      world_->nearestUnit(world_->cellOf(id), world_->kindOf(unit).sight, [&](UnitId otherId) {
        const Unit& other = world_->units.get(otherId);
        return other.owner == raiders ||
               (other.owner == seat_ && other.health < world_->kindOf(other).health);
      });
  if (!target || world_->stage.now < unit.abilityAt) return false;
  auto cast = out.initCast();
  cast.setUnit(id.value);
  cast.setTarget(target.value);
  return true;
}

bool Moves::recruit(Out out) {
  const auto kind = static_cast<KindIndex>(random.below(world_->rules.units.size()));
  const UnitKind& rule = world_->rules.units[kind];
  const Building& hall = world_->buildings.get(hall_);
  if (rule.role == UnitRole::Raider || hall.recruits >= mostRecruits ||
      !std::ranges::equal(hall.stock, rule.cost, std::greater_equal{})) {
    return false;
  }
  auto recruit = out.initRecruit();
  recruit.setKind(textOf(world_->rules.units.nameOf(kind)));
  recruit.setHall(hall_.value);
  return true;
}

bool Moves::save(Out out) {
  out.initSave().setSlot(textOf(random.pick(slotNames)));
  return true;
}

bool Moves::load(Out out) {
  const std::string_view name = random.pick(slotNames);
  out.initLoad().setSlot(textOf(name));
  return slots_->saves().contains(name);
}

bool Moves::chat(Out out) {
  const std::string_view opening = random.pick(openings);
  const auto goods = static_cast<Goods>(random.below(world_->rules.goods.size()));
  const Cell cell = drawCell();
  out.initChat().setText(textOf(
      fmt::format("{} {} at {},{}", opening, world_->rules.goods.nameOf(goods), cell.x, cell.y)));
  return true;
}

}  // namespace replay::colony
