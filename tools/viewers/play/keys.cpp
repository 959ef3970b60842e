#include "play/keys.h"

#include <fmt/format.h>

#include <array>

#include "core/text.h"
#include "core/value_json.h"
#include "play/terminal.h"

namespace replay::play {
namespace {

using enum Action;

constexpr auto actions = std::to_array<ActionInfo>({
    {Pause, "pause", "space", "pause or go on"},
    {Slower, "slower", "-", "slower, faster"},
    {Faster, "faster", "+", ""},
    {StepBack, "step-back", ",", "a tick back, on"},
    {Step, "step", ".", ""},
    {SkipBack, "skip-back", "<", "10 s back, on"},
    {Skip, "skip", ">", ""},
    {Reverse, "reverse", "r", "run the other way"},
    {Start, "start", "home", "to the start, end"},
    {End, "end", "end", ""},
    {PreviousMarker, "previous-marker", "[", "marker back, on"},
    {NextMarker, "next-marker", "]", ""},
    {GoTo, "go-to", "g", "to a tick or marker"},
    {TakeOver, "take-over", "t", "take over: branch"},
    {Bookmark, "bookmark", "*", "add a marker"},
    {TypeCommand, "command", ":", "type a command"},
    {Fields, "fields", "v", "map or state fields"},
    {Help, "help", "?", "these keys"},
    {Quit, "quit", "q", "quit"},
    {Left, "left", "left", "move or scroll"},
    {Right, "right", "right", ""},
    {Up, "up", "up", "move or scroll"},
    {Down, "down", "down", ""},
    {FarLeft, "far-left", "shift-left", "far to the left"},
    {FarRight, "far-right", "shift-right", "far to the right"},
    {FarUp, "far-up", "page-up", "far up, down"},
    {FarDown, "far-down", "page-down", ""},
    {Select, "select", "enter", "select what is here"},
    {NextUnit, "next-unit", "tab", "next, previous unit"},
    {PreviousUnit, "previous-unit", "shift-tab", ""},
    {Move, "move", "m", "send the unit here"},
    {Attack, "attack", "a", "attack what is here"},
    {Cast, "cast", "c", "use its ability here"},
    {Build, "build", "b", "build here"},
    {NextKind, "next-kind", "k", "choose what to build"},
    {Demolish, "demolish", "x", "demolish here"},
    {Haul, "haul", "h", "haul from selection"},
    {Recruit, "recruit", "n", "recruit at this hall"},
    {Undo, "undo", "u", "undo, redo"},
    {Redo, "redo", "y", ""},
    {Save, "save", "s", "save, load"},
    {Load, "load", "l", ""},
});

Action actionNamed(const Json& json) {
  std::vector<std::string_view> names;
  for (const ActionInfo& each : actions) {
    if (each.name == json.asString()) return each.action;
    names.push_back(each.name);
  }
  json.fail(fmt::format("there is no action \"{}\"; {}", json.asString(),
                        suggestName(json.asString(), names)));
}

}  // namespace

std::span<const ActionInfo> allActions() { return actions; }

KeyTable::KeyTable() {
  for (const ActionInfo& each : actions) bindings_.emplace(each.key, each.action);
}

void KeyTable::rebind(std::string_view json, const Schema& commandSchema) {
  JsonDocument document;
  ValueParser commands(commandSchema);
  for (const Json& member : document.parse(json).asObject()) {
    const std::string key(member.key());
    if (!Terminal::isKeyName(key)) {
      member.fail(
          R"(there is no such key; give a character, or a name such as "space" or "ctrl-r")");
    }
    if (member.is(Json::Type::Null)) {
      bindings_.erase(key);
    } else if (member.is(Json::Type::Object)) {
      bindings_[key] = toBuffer(commands.parse(member.expectKeys({"command"}).get("command")));
    } else {
      bindings_[key] = actionNamed(member);
    }
  }
}

std::string KeyTable::keysOf(Action action) const {
  std::string keys;
  for (const auto& [key, binding] : bindings_) {
    const Action* bound = std::get_if<Action>(&binding);
    if (bound != nullptr && *bound == action) keys += (keys.empty() ? "" : " ") + key;
  }
  return keys;
}

}  // namespace replay::play
