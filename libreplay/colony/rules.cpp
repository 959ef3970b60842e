#include "colony/rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "colony/effects.h"
#include "core/byte_order_mark.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay::colony {
namespace {

constexpr std::string_view builtInRules =
#include "rules.json.inc"
    ;

constexpr int longestTime = 1'000'000;
constexpr std::array<std::string_view, 3> unitRoles = {"worker", "guard", "raider"};
constexpr std::array<std::string_view, 6> buildingRoles = {"store",    "hall", "source",
                                                           "workshop", "wall", "trap"};

/// Reads the keys that an object has, and leaves the other values as they were inherited.
class Overrides {
 public:
  Overrides(const Json& object, const gameplay::Names& goods) : object_(object), goods_(goods) {}

  void number(std::string_view key, int& value, int least, int most) const {
    if (const Json* json = object_.find(key)) value = static_cast<int>(json->asSigned(least, most));
  }
  void flag(std::string_view key, bool& value) const {
    if (const Json* json = object_.find(key)) value = json->asBool();
  }
  void goods(std::string_view key, Goods& value) const {
    if (const Json* json = object_.find(key)) value = goods_.require(json->asString(), *json);
  }

  void glyph(char& value) const {
    const Json* json = object_.find("glyph");
    if (json == nullptr) return;
    const std::string_view text = json->asString();
    if (text.size() != 1 || !isPrintable(text)) json->failExpecting("one ASCII character");
    value = text.front();
  }

  template <typename Role>
  void role(Role& value, std::span<const std::string_view> names) const {
    const Json* json = object_.find("role");
    if (json == nullptr) return;
    const auto found = std::ranges::find(names, json->asString());
    if (found == names.end()) json->fail("unknown role; " + suggestName(json->asString(), names));
    value = static_cast<Role>(found - names.begin());
  }

  void stock(std::string_view key, Stock& value) const {
    const Json* json = object_.find(key);
    if (json == nullptr) return;
    value = {};
    for (const Json& amount : json->asObject()) {
      if (json->find(amount.key()) != &amount) amount.fail("given twice; keep one");
      value[goods_.require(amount.key(), amount)] = amount.asUnsigned(stockLimit / 2);
    }
  }

  void script(std::string_view key, gameplay::Script& value) const {
    const Json* json = object_.find(key);
    if (json == nullptr) return;
    const std::string_view source = json->asString();
    try {
      value = compileEffect(source);
    } catch (const Error& error) {
      json->fail(error.what());
    }
  }

 private:
  const Json& object_;
  const gameplay::Names& goods_;
};

void readSettings(Rules& rules, const Json& root) {
  root.expectKeys({"workers", "players", "raidEvery", "raidSize", "hungerEvery", "undoLevels",
                   "scriptBudget", "goods", "terrain", "units", "buildings"});
  const Overrides read(root, rules.goods);
  read.number("workers", rules.workers, 1, mostWorkers);
  read.number("players", rules.players, 1, mostPlayers);
  read.number("raidEvery", rules.raidEvery, 20, longestTime);
  read.number("raidSize", rules.raidSize, 0, 16);
  read.number("hungerEvery", rules.hungerEvery, 100, longestTime);
  read.number("undoLevels", rules.undoLevels, 1, 1000);
  read.number("scriptBudget", rules.scriptBudget, 1, 10'000);
  const Json* goods = root.find("goods");
  if (goods == nullptr) return;
  for (const Json& name : goods->asArray()) {
    if (rules.goods.findOrAdd(name.asString(), name) >= mostGoods) {
      name.fail(fmt::format("too many goods; at most {} fit, the built-in ones too", mostGoods));
    }
  }
}

void readKind(TerrainKind& kind, const Json& object, const Overrides& read) {
  object.expectKeys({"parent", "glyph", "solid", "share", "delay"});
  read.flag("solid", kind.solid);
  read.number("share", kind.share, 0, 1000);
  read.number("delay", kind.delay, 0, 100);
}

void readKind(UnitKind& kind, const Json& object, const Overrides& read) {
  object.expectKeys({"parent", "glyph", "role", "health", "pace", "damage", "carries", "sight",
                     "cooldown", "cost", "ability"});
  read.role(kind.role, unitRoles);
  read.number("health", kind.health, 1, 250);
  read.number("pace", kind.pace, 1, 100);
  read.number("damage", kind.damage, 0, 250);
  read.number("carries", kind.carries, 1, 100);
  read.number("sight", kind.sight, 1, 20);
  read.number("cooldown", kind.cooldown, 1, longestTime);
  read.stock("cost", kind.cost);
  read.script("ability", kind.ability);
}

void readKind(BuildingKind& kind, const Json& object, const Overrides& read) {
  object.expectKeys({"parent", "glyph", "role", "buildable", "atStart", "health", "work", "period",
                     "makes", "takes", "cost", "stock", "script"});
  read.role(kind.role, buildingRoles);
  read.flag("buildable", kind.buildable);
  read.number("atStart", kind.atStart, 0, 8);
  read.number("health", kind.health, 1, 10'000);
  read.number("work", kind.work, 1, longestTime);
  read.number("period", kind.period, 1, longestTime);
  read.goods("makes", kind.makes);
  read.stock("takes", kind.takes);
  read.stock("cost", kind.cost);
  read.stock("stock", kind.stock);
  read.script("script", kind.script);
}

template <typename Kind>
void readKinds(gameplay::Kinds<Kind>& kinds, std::string_view key, const Json& builtIn,
               const Json& config, const gameplay::Names& goods) {
  std::vector<const Json*> layers = {&builtIn.get(key)};
  if (const Json* overrides = config.find(key)) layers.push_back(overrides);
  kinds.read(layers, [&](Kind& kind, const Json& object) {
    const Overrides read(object, goods);
    readKind(kind, object, read);
    read.glyph(kind.glyph);
  });
}

/// Checks what a new world depends on. The built-in rules pass these checks, so a failure is always
/// reported against the config.
void checkFoundations(const Rules& rules, const Json& config) {
  if (rules.terrain[openGround].solid) {
    config.get("terrain").fail("grass cannot be solid, as the lanes are made of it");
  }
  if (rules.units[founderKind].role == UnitRole::Raider) {
    config.get("units").fail("worker cannot have the role of a raider; add a new kind");
  }
  for (KindIndex kind = 0; kind < rules.buildings.size(); ++kind) {
    const bool isHall = rules.buildings[kind].role == BuildingRole::Hall;
    if (isHall != (kind == rules.hall) || (isHall && rules.buildings[kind].buildable)) {
      config.get("buildings")
          .fail(fmt::format("{}: hall, and only hall, has the role \"hall\", and it is not "
                            "buildable; inherit from stockpile instead",
                            rules.buildings.nameOf(kind)));
    }
  }
}

bool isBlank(std::string_view text) {
  text = withoutByteOrderMark(text);
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

}  // namespace

Rules::Rules(std::string_view config) {
  JsonDocument builtInDocument;
  JsonDocument configDocument;
  const Json& builtIn = builtInDocument.parse(builtInRules);
  const Json& overrides = configDocument.parse(isBlank(config) ? "{}" : config);
  readSettings(*this, builtIn);
  readSettings(*this, overrides);
  readKinds(terrain, "terrain", builtIn, overrides, goods);
  readKinds(units, "units", builtIn, overrides, goods);
  readKinds(buildings, "buildings", builtIn, overrides, goods);
  hall = buildings.require("hall", builtIn);
  checkFoundations(*this, overrides);
}

}  // namespace replay::colony
