#include "colony/ai.h"

#include <fmt/format.h>

#include "colony.capnp.h"
#include "colony/capnp_text.h"
#include "core/text.h"
#include "replay/capnp.h"
#include "replay/error.h"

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

/// Thinks up commands for one of a player's camps. Each move fills in `out`, or returns false if
/// there is nothing sensible of its kind to do.
class Moves {
 public:
  using Out = schema::Command::Builder;

  explicit Moves(std::uint64_t seed) : random{seed} {}

  gameplay::Random random;

  /// Picks a camp and looks it over. The moves borrow the model's world until the next call.
  bool survey(const ColonyModel& model, std::string_view source) {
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

  bool move(Out out) {
    const Cell cell = drawCell();
    if (units_.empty() || !world_->isOpen(cell)) return false;
    auto move = out.initMove();
    move.setUnit(random.pick(units_).value);
    move.setX(cell.x);
    move.setY(cell.y);
    return true;
  }

  bool march(Out out) {
    const Cell cell = drawCell();
    if (units_.empty() || !world_->isOpen(cell)) return false;
    const std::vector<std::uint32_t> squad = drawSquad(guards_.empty() ? units_ : guards_);
    auto march = out.initMarch();
    march.setUnits(kj::arrayPtr(squad.data(), squad.size()));
    march.setX(cell.x);
    march.setY(cell.y);
    return true;
  }

  bool haul(Out out) {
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

  bool cancel(Out out) {
    if (hauls_.empty()) return false;
    out.initCancel().setOrder(random.pick(hauls_).value);
    return true;
  }

  bool build(Out out) {
    const auto kind = static_cast<KindIndex>(random.below(world_->rules.buildings.size()));
    const Cell cell = drawCell();
    if (!wants(kind) || !isFreePlot(cell, kind)) return false;
    writeBuild(out, kind, cell);
    return true;
  }

  bool fortify(Out out) {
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

  bool batch(Out out) {
    auto commands = out.initBatch().initCommands(2);
    return move(commands[0]) && (haul(commands[1]) || build(commands[1]));
  }

  // An AI demolishes only what it has enough of, or what nobody works on. So a camp keeps changing,
  // and never runs down.
  bool demolish(Out out) {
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

  bool undo(Out out) {
    out.setUndo();
    return canRevisit(world_->player(seat_).history.undo);
  }

  bool redo(Out out) {
    out.setRedo();
    return canRevisit(world_->player(seat_).history.redo);
  }

  bool defend(Out out) { return attack(out, intruders_, guards_.empty() ? units_ : guards_); }

  bool invade(Out out) { return attack(out, rivals_, guards_); }

  bool cast(Out out) {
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

  bool recruit(Out out) {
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

  bool save(Out out) {
    out.initSave().setSlot(textOf(random.pick(slotNames)));
    return true;
  }

  bool load(Out out) {
    const std::string_view name = random.pick(slotNames);
    out.initLoad().setSlot(textOf(name));
    return slots_->saves().contains(name);
  }

  bool chat(Out out) {
    const std::string_view opening = random.pick(openings);
    const auto goods = static_cast<Goods>(random.below(world_->rules.goods.size()));
    const Cell cell = drawCell();
    out.initChat().setText(textOf(
        fmt::format("{} {} at {},{}", opening, world_->rules.goods.nameOf(goods), cell.x, cell.y)));
    return true;
  }

 private:
  Cell drawCell() {
    const int x = random.between(camp_.least.x, camp_.most.x);
    return cellAt(x, random.between(camp_.least.y, camp_.most.y));
  }

  /// Draws some neighbours from `units`, which must not be empty.
  std::vector<std::uint32_t> drawSquad(std::span<const UnitId> units) {
    const int size = random.between(1, std::min<int>(largestSquad, units.size()));
    std::vector<std::uint32_t> squad;
    for (const UnitId id : units.subspan(random.below(units.size() - size + 1), size)) {
      squad.push_back(id.value);
    }
    return squad;
  }

  [[nodiscard]] int countOf(BuildingRole role) const {
    return static_cast<int>(std::ranges::count(buildings_, role, [&](BuildingId id) {
      return world_->kindOf(world_->buildings.get(id)).role;
    }));
  }

  [[nodiscard]] bool wants(KindIndex kind) const {
    const BuildingKind& rule = world_->rules.buildings[kind];
    return rule.buildable && sites_ < mostSites &&
           countOf(rule.role) < wantedOfRole[static_cast<int>(rule.role)];
  }

  // Walls keep off the lanes, so an AI never shuts anything in.
  [[nodiscard]] bool isFreePlot(Cell cell, KindIndex kind) const {
    const bool isWall = world_->rules.buildings[kind].role == BuildingRole::Wall;
    return camp_.contains(cell) && world_->isOpen(cell) && !world_->buildingAt(cell) &&
           Land::isLane(cell) != isWall;
  }

  void writeBuild(Out out, KindIndex kind, Cell cell) const {
    auto build = out.initBuild();
    build.setKind(textOf(world_->rules.buildings.nameOf(kind)));
    build.setX(cell.x);
    build.setY(cell.y);
  }

  [[nodiscard]] bool canRevisit(const gameplay::EditStack<Edit>& stack) const {
    return !stack.empty() && checkEdit(*world_, seat_, stack.top().front(), {}).empty();
  }

  bool attack(Out out, std::span<const UnitId> targets, std::span<const UnitId> attackers) {
    if (targets.empty() || attackers.empty()) return false;
    const std::vector<std::uint32_t> squad = drawSquad(attackers);
    auto attack = out.initAttack();
    attack.setUnits(kj::arrayPtr(squad.data(), squad.size()));
    attack.setTarget(random.pick(targets).value);
    return true;
  }

  const World* world_ = nullptr;
  const Slots* slots_ = nullptr;
  Seat seat_ = 0;
  BuildingId hall_;
  Area camp_;
  int sites_ = 0;
  std::vector<UnitId> units_;
  std::vector<UnitId> guards_;
  std::vector<UnitId> intruders_;
  std::vector<UnitId> rivals_;
  std::vector<BuildingId> buildings_;
  std::vector<OrderId> hauls_;
};

constexpr std::array<std::string_view, 3> styleNames = {"builder", "aggressive", "restless"};

/// How often a style acts, and how many moves it then tries.
struct Tempo {
  std::uint32_t oneTickIn;
  int mostTries;
};
constexpr std::array<Tempo, 3> tempos = {{{4, 1}, {4, 1}, {1, 40}}};

struct Habit {
  bool (Moves::*move)(Moves::Out);
  std::array<std::uint32_t, 3> weights;  ///< By style.
};

constexpr std::array<Habit, 17> habits = {{
    {&Moves::move, {6, 4, 2400}},
    {&Moves::march, {1, 4, 900}},
    {&Moves::haul, {20, 8, 1600}},
    {&Moves::cancel, {1, 1, 700}},
    {&Moves::build, {40, 12, 1600}},
    {&Moves::fortify, {20, 4, 500}},
    {&Moves::batch, {2, 1, 500}},
    {&Moves::demolish, {3, 1, 900}},
    {&Moves::undo, {2, 1, 700}},
    {&Moves::redo, {6, 3, 900}},
    {&Moves::defend, {8, 24, 400}},
    {&Moves::invade, {0, 3, 300}},
    {&Moves::cast, {4, 24, 600}},
    {&Moves::recruit, {1, 16, 200}},
    {&Moves::save, {0, 0, 2}},
    {&Moves::load, {0, 0, 1}},
    {&Moves::chat, {1, 1, 400}},
}};

class ColonyAi : public Ai {
 public:
  ColonyAi(const ColonyModel& model, const AiOptions& options, std::size_t style)
      : model_(model),
        source_(options.source),
        style_(style),
        moves_(gameplay::hashOfBytes(asBytes(options.source), options.seed)) {
    for (const Habit& habit : habits) totalWeight_ += habit.weights[style];
  }

  void propose(Tick /*tick*/, std::vector<Buffer>& payloads) override {
    const Tempo tempo = tempos[style_];
    if (!moves_.random.oneIn(tempo.oneTickIn) || !moves_.survey(model_, source_)) return;
    for (int tries = moves_.random.between(1, tempo.mostTries); tries > 0; --tries) {
      // The builder zeroes what it used of the scratch space, as the next one needs.
      capnp::MallocMessageBuilder message(kj::arrayPtr(scratch_.data(), scratch_.size()));
      if ((moves_.*drawHabit().move)(message.initRoot<schema::Command>())) {
        payloads.push_back(encode(message));
      }
    }
  }

 private:
  const Habit& drawHabit() {
    std::uint32_t draw = moves_.random.below(totalWeight_);
    const Habit* habit = habits.data();
    for (; draw >= habit->weights[style_]; ++habit) draw -= habit->weights[style_];
    return *habit;
  }

  const ColonyModel& model_;
  std::string source_;
  std::size_t style_;
  std::uint32_t totalWeight_ = 0;
  Moves moves_;
  std::array<capnp::word, 64> scratch_{};
};

}  // namespace

std::unique_ptr<Ai> makeAi(const ColonyModel& model, const AiOptions& options) {
  const auto* style =
      options.style.empty() ? styleNames.begin() : std::ranges::find(styleNames, options.style);
  if (style == styleNames.end()) {
    throw Error(ErrorCode::BadInput,
                fmt::format("the colony has no AI style \"{}\"; {}", printable(options.style),
                            suggestName(options.style, styleNames)));
  }
  return std::make_unique<ColonyAi>(model, options, style - styleNames.begin());
}

}  // namespace replay::colony
