// Draws a game's map, and turns keys into commands. Commands are written as JSON and checked
// against the game's own command schema, so none of the game's code is needed here.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/json_writer.h"
#include "play/map_scene.h"
#include "play/view.h"
#include "replay/error.h"

namespace replay::play {
namespace {

constexpr int captionRows = 2;

Colour colourOf(int owner) {
  constexpr std::array colours = {Colour::Cyan, Colour::Yellow, Colour::Magenta, Colour::Plain};
  return owner == 0 ? Colour::Red : colours[(owner - 1) % colours.size()];
}

Style styleOf(const MapTerrain& terrain) {
  if (terrain.kind == "water") return {Colour::Blue};
  return {.colour = terrain.solid ? Colour::Plain : Colour::Green, .dim = true};
}

/// Returns text such as ", 4 wood, 2 stone", to append to a description.
std::string goodsSuffix(std::span<const MapGoods> stock) {
  std::string text;
  for (const auto& [goods, amount] : stock) text += fmt::format(", {} {}", amount, goods);
  return text;
}

std::string describe(const MapUnit& unit) {
  return fmt::format("{} {}: {}, health {}{}", unit.kind, unit.id, unit.activity, unit.health,
                     goodsSuffix({&unit.load, unit.load.amount > 0 ? 1U : 0U}));
}

std::string describe(const MapBuilding& building) {
  return fmt::format("{} {}: {}{}", building.kind, building.id, building.state,
                     goodsSuffix(building.stock));
}

std::string quoted(std::string_view text) { return JsonWriter().value(text).text(); }

template <typename Thing>
const Thing& required(const Thing* thing, const char* advice) {
  if (thing == nullptr) throw Error(ErrorCode::BadInput, advice);
  return *thing;
}

template <typename Thing>
const Thing* withId(const std::map<std::uint32_t, Thing>& things, std::uint32_t id) {
  const auto found = things.find(id);
  return found == things.end() ? nullptr : &found->second;
}

/// Scrolls a window of `size` cells, which begins at `start`, just enough to keep `cursor` in view.
/// Returns its new start.
int scrollToCursor(int start, int size, int cursor, int whole) {
  const int margin = std::min(3, (size - 1) / 2);
  start = std::max(std::min(start, cursor - margin), cursor + margin + 1 - size);
  return std::clamp(start, 0, std::max(whole - size, 0));
}

class MapView final : public View {
 public:
  MapView(std::unique_ptr<GameMap> map, const std::string& source)
      : scene_(std::move(map)), seat_(scene_.game->seatOf(source)) {
    const auto isOwn = [&](const auto& entry) { return entry.second.owner == seat_; };
    const auto home = std::ranges::find_if(scene_.buildings, isOwn);
    if (home != scene_.buildings.end()) cursor_ = {home->second.x, home->second.y};
  }

  void update() override { scene_.update(); }
  void rebuild() override { scene_.rebuild(); }
  [[nodiscard]] int heightWithin(int rows) const override {
    return std::min(rows, scene_.height + captionRows);
  }

  void draw(Terminal& terminal, Area area) override {
    area.height = std::max(area.height - captionRows, 1);
    drawMap(terminal, area);
    drawSelection(terminal, area.y + area.height);
    drawPlayer(terminal, area.y + area.height + 1);
  }

  void act(Action action, Controls& controls) override {
    cursor_ = {std::clamp(cursor_.x + shiftOf(action).x, 0, scene_.width - 1),
               std::clamp(cursor_.y + shiftOf(action).y, 0, scene_.height - 1)};
    switch (action) {
      case Action::Select:
        return selectHere();
      case Action::NextUnit:
      case Action::PreviousUnit:
        return selectNext(action == Action::NextUnit);
      case Action::NextKind:
        ++buildKindIndex_;
        return;
      case Action::Haul:
        return askToHaul(controls);
      case Action::Recruit:
        return askToRecruit(controls);
      case Action::Save:
      case Action::Load:
        return askForSlot(action == Action::Save ? "save" : "load", controls);
      default:
        if (isMapAction(action)) controls.issue(commandFor(action));
    }
  }

 private:
  /// Returns the first of `things` under the cursor whose id is above `after`, or null.
  template <typename Thing>
  [[nodiscard]] const Thing* here(const std::map<std::uint32_t, Thing>& things,
                                  std::uint32_t after = 0) const {
    const auto isHere = [&](const auto& entry) {
      return entry.second.x == cursor_.x && entry.second.y == cursor_.y;
    };
    const auto found = std::find_if(things.upper_bound(after), things.end(), isHere);
    return found == things.end() ? nullptr : &found->second;
  }

  [[nodiscard]] std::uint32_t selectedUnit() const {
    return required(withId(scene_.units, selectedUnitId_), "select a unit first").id;
  }
  [[nodiscard]] std::uint32_t unitHere() const {
    return required(here(scene_.units), "put the cursor on a unit first").id;
  }
  [[nodiscard]] std::uint32_t buildingHere() const {
    return required(here(scene_.buildings), "put the cursor on a building first").id;
  }
  [[nodiscard]] std::string_view kindToBuild() const {
    const std::vector<std::string_view> kinds = scene_.game->buildableKinds();
    return kinds.empty() ? "nothing" : kinds[buildKindIndex_ % kinds.size()];
  }

  /// Selects what is under the cursor. Repeated presses cycle through all that is in the cell.
  void selectHere() {
    const MapUnit* selected = withId(scene_.units, selectedUnitId_);
    const bool isSelectedHere =
        selected != nullptr && selected->x == cursor_.x && selected->y == cursor_.y;
    const MapUnit* unit = here(scene_.units, isSelectedHere ? selectedUnitId_ : 0);
    const MapBuilding* building = unit == nullptr ? here(scene_.buildings) : nullptr;
    selectedUnitId_ = unit != nullptr ? unit->id : 0;
    selectedBuildingId_ = building != nullptr ? building->id : 0;
  }

  void selectNext(bool forwards) {
    std::vector<const MapUnit*> own;
    for (const auto& [id, unit] : scene_.units) {
      if (unit.owner == seat_) own.push_back(&unit);
    }
    if (own.empty()) return;
    if (!forwards) std::ranges::reverse(own);
    auto next = std::ranges::find(own, selectedUnitId_, &MapUnit::id);
    if (next == own.end() || ++next == own.end()) next = own.begin();
    selectedUnitId_ = (*next)->id;
    selectedBuildingId_ = 0;
    cursor_ = {(*next)->x, (*next)->y};
  }

  [[nodiscard]] std::string commandFor(Action action) const {
    const std::string place = fmt::format(R"("x":{},"y":{})", cursor_.x, cursor_.y);
    switch (action) {
      case Action::Move:
        return fmt::format(R"({{"move":{{"unit":{},{}}}}})", selectedUnit(), place);
      case Action::Attack:
        return fmt::format(R"({{"attack":{{"units":[{}],"target":{}}}}})", selectedUnit(),
                           unitHere());
      case Action::Cast:
        return fmt::format(R"({{"cast":{{"unit":{},"target":{}}}}})", selectedUnit(), unitHere());
      case Action::Build:
        return fmt::format(R"({{"build":{{"kind":{},{}}}}})", quoted(kindToBuild()), place);
      case Action::Demolish:
        return fmt::format(R"({{"demolish":{{"building":{}}}}})", buildingHere());
      default:
        return action == Action::Undo ? R"({"undo":null})" : R"({"redo":null})";
    }
  }

  void askToHaul(Controls& controls) const {
    const MapBuilding& from = required(withId(scene_.buildings, selectedBuildingId_),
                                       "select the building to haul from first");
    const std::string ends = fmt::format(R"("from":{},"to":{})", from.id, buildingHere());
    const std::string suggestion =
        from.stock.empty() ? "4 wood" : goodsSuffix(std::span(from.stock).first(1)).substr(2);
    controls.ask("Haul how much of what", suggestion, [&controls, ends](const std::string& answer) {
      const std::size_t space = answer.find(' ');
      controls.issue(fmt::format(R"({{"haul":{{"amount":{},"goods":{},{}}}}})",
                                 quoted(answer.substr(0, space)), quoted(answer.substr(space + 1)),
                                 ends));
    });
  }

  void askToRecruit(Controls& controls) const {
    controls.ask("Recruit what", "worker", [&controls, hall = buildingHere()](const auto& kind) {
      controls.issue(fmt::format(R"({{"recruit":{{"kind":{},"hall":{}}}}})", quoted(kind), hall));
    });
  }

  static void askForSlot(const char* command, Controls& controls) {
    controls.ask(fmt::format("Slot to {}", command), "quick",
                 [&controls, command](const auto& slot) {
                   controls.issue(fmt::format(R"({{"{}":{{"slot":{}}}}})", command, quoted(slot)));
                 });
  }

  void drawMap(Terminal& terminal, Area area) {
    // A cell that is two columns wide looks square, so use two if the map still fits.
    const int cellWidth = 2 * scene_.width <= area.width ? 2 : 1;
    const int columns = std::min(area.width / cellWidth, scene_.width);
    const int rows = std::min(area.height, scene_.height);
    const int left = area.x + (area.width - columns * cellWidth) / 2;
    corner_ = {scrollToCursor(corner_.x, columns, cursor_.x, scene_.width),
               scrollToCursor(corner_.y, rows, cursor_.y, scene_.height)};
    const auto put = [&](int x, int y, char glyph, Style style) {
      if (x < corner_.x || y < corner_.y || x >= corner_.x + columns || y >= corner_.y + rows)
        return;
      if (x == cursor_.x && y == cursor_.y) style = {.bold = true, .reverse = true};
      terminal.put(left + (x - corner_.x) * cellWidth, area.y + y - corner_.y,
                   fmt::format("{:<{}}", glyph, cellWidth), style);
    };
    for (int y = corner_.y; y < corner_.y + rows; ++y) {
      for (int x = corner_.x; x < corner_.x + columns; ++x) {
        put(x, y, scene_.terrainAt(x, y).glyph, styleOf(scene_.terrainAt(x, y)));
      }
    }
    for (const auto& [id, building] : scene_.buildings) {
      put(building.x, building.y, building.glyph,
          {.colour = id == selectedBuildingId_ ? Colour::Green : colourOf(building.owner),
           .reverse = building.finished});
    }
    for (const auto& [id, unit] : scene_.units) {
      put(unit.x, unit.y, unit.glyph, {colourOf(unit.owner), true});
    }
    if (const MapUnit* unit = withId(scene_.units, selectedUnitId_)) {
      put(unit->x, unit->y, unit->glyph, {.colour = Colour::Green, .reverse = true});
    }
  }

  void drawSelection(Terminal& terminal, int y) const {
    int x = terminal.put(1, y, fmt::format("{},{} ", cursor_.x, cursor_.y), {.bold = true});
    if (const MapUnit* unit = here(scene_.units)) {
      x = terminal.put(x, y, describe(*unit), {colourOf(unit->owner)});
    } else if (const MapBuilding* building = here(scene_.buildings)) {
      x = terminal.put(x, y, describe(*building), {colourOf(building->owner)});
    } else {
      x = terminal.put(x, y, scene_.terrainAt(cursor_.x, cursor_.y).kind);
    }
    if (const MapUnit* unit = withId(scene_.units, selectedUnitId_)) {
      terminal.put(x + 3, y, "selected " + describe(*unit), {Colour::Green});
    } else if (const MapBuilding* building = withId(scene_.buildings, selectedBuildingId_)) {
      terminal.put(x + 3, y, "selected " + describe(*building), {Colour::Green});
    }
  }

  void drawPlayer(Terminal& terminal, int y) const {
    const MapPlayer player = scene_.game->players().at(seat_ - 1);
    int x = terminal.put(1, y, fmt::format("P{}", seat_), {colourOf(seat_), true});
    const auto putPair = [&](std::string_view name, const auto& value) {
      x = terminal.put(x + 1, y, name, {.dim = true});
      x = terminal.put(x + 1, y, fmt::format("{}", value));
    };
    for (const auto& [goods, amount] : player.stock) putPair(goods, amount);
    putPair("| build", kindToBuild());
    putPair("undo", player.undoLevels);
    putPair("redo", player.redoLevels);
  }

  MapScene scene_;
  int seat_;
  Shift cursor_;
  Shift corner_;  // The top left cell in view.
  // An id of 0 means that nothing is selected.
  std::uint32_t selectedUnitId_ = 0;
  std::uint32_t selectedBuildingId_ = 0;
  std::size_t buildKindIndex_ = 0;
};

}  // namespace

std::unique_ptr<View> mapView(const Model& model, const std::string& source) {
  std::unique_ptr<GameMap> map = mapOf(model);
  if (!map) return nullptr;
  return std::make_unique<MapView>(std::move(map), source);
}

}  // namespace replay::play
