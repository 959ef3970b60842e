#include "match.h"

#include <fmt/format.h>

#include <stdexcept>

namespace replay::colony {

std::string quietConfig(std::string_view moreKeys) {
  return fmt::format(
      R"({{"workers":2,"raidSize":0,"terrain":{{"mud":{{"share":0}},"rock":{{"share":0}},)"
      R"("water":{{"share":0}}}}{}{}}})",
      moreKeys.empty() ? "" : ",", moreKeys);
}

Match::Match(const std::string& config, std::uint64_t seed, std::shared_ptr<gameplay::Log> log)
    : model(std::move(log)) {
  model.start(seed, config);
}

void Match::step(std::span<const Command> commands) {
  static const std::vector<std::string> sources = {"p1", "p2"};
  output.clear();
  model.step({tick_, commands, sources}, output);
  ++tick_;
  markers.insert(markers.end(), output.markers.begin(), output.markers.end());
  const std::string broken = output.brokenInvariant + brokenInvariant(world());
  if (!broken.empty()) throw std::logic_error(fmt::format("tick {}: {}", tick_.value, broken));
}

void Match::run(int ticks) {
  for (; ticks > 0; --ticks) step(propose());
}

bool Match::runUntil(const std::function<bool()>& done, int ticks) {
  for (; ticks > 0 && !done(); --ticks) run(1);
  return done();
}

std::string Match::send(const std::vector<std::string>& commands, Seat seat) {
  std::vector<Buffer> payloads;
  std::vector<Command> input;
  input.reserve(commands.size());
  for (const std::string& json : commands) {
    input.push_back({seat - 1U, payloads.emplace_back(model.info().commandSchema.fromJson(json))});
  }
  step(input);
  return output.rejections.empty() ? "" : output.rejections.front().reason;
}

void Match::addAi(const std::string& style, Seat seat, std::uint64_t seed) {
  ais_.emplace_back(seat, model.createAi({fmt::format("p{}", seat), style, seed}));
}

std::vector<Command> Match::propose() {
  payloads_.clear();
  std::vector<Command> commands;
  for (const auto& [seat, ai] : ais_) {
    ai->propose(tick_, payloads_);
    while (commands.size() < payloads_.size()) {
      commands.push_back({seat - 1U, payloads_[commands.size()]});
    }
  }
  return commands;
}

MapUnit Match::unit(std::uint32_t id) const {
  for (const MapUnit& found : view.units()) {
    if (found.id == id) return found;
  }
  throw std::logic_error(fmt::format("there is no unit {}", id));
}

BuildingId Match::first(std::string_view kind) const {
  for (const MapBuilding& building : view.buildings()) {
    if (building.kind == kind && building.owner == 1) return {building.id};
  }
  return {};
}

namespace {

KindIndex indexOf(const gameplay::Names& names, std::string_view name) {
  if (const auto index = names.find(name)) return *index;
  throw std::logic_error(fmt::format("the rules have no {}", name));
}

}  // namespace

int Match::stockOf(BuildingId id, std::string_view goods) {
  return world().buildings.get(id).stock[indexOf(world().rules.goods, goods)];
}

BuildingId Match::raise(std::string_view kind, Cell at) {
  const BuildingId id = world().addSite(indexOf(world().rules.buildings, kind), at);
  world().finish(id);
  return id;
}

UnitId Match::spawn(std::string_view kind, Cell at) {
  const UnitId id = world().addUnit(indexOf(world().rules.units, kind), first("hall"), at);
  if (Unit& unit = world().units.edit(id); unit.owner == raiders) {
    unit.post = at;
    unit.givesUpAt = never;
  }
  return id;
}

std::string move(std::uint32_t unit, int x, int y) {
  return fmt::format(R"({{"move":{{"unit":{},"x":{},"y":{}}}}})", unit, x, y);
}

std::string build(std::string_view kind, int x, int y) {
  return fmt::format(R"({{"build":{{"kind":"{}","x":{},"y":{}}}}})", kind, x, y);
}

std::string demolish(BuildingId building) {
  return fmt::format(R"({{"demolish":{{"building":{}}}}})", building.value);
}

std::string haul(std::string_view goods, int amount, BuildingId from, BuildingId to) {
  return fmt::format(R"({{"haul":{{"goods":"{}","amount":{},"from":{},"to":{}}}}})", goods, amount,
                     from.value, to.value);
}

std::string batch(const std::string& first, const std::string& second) {
  return fmt::format(R"({{"batch":{{"commands":[{},{}]}}}})", first, second);
}

std::string slotCommand(std::string_view verb, std::string_view slot) {
  return fmt::format(R"({{"{}":{{"slot":"{}"}}}})", verb, slot);
}

}  // namespace replay::colony
