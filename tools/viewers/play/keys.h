#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>

#include "replay/schema.h"

namespace replay::play {

// clang-format off
enum class Action {
  Pause, Faster, Slower, Step, StepBack, Reverse, Skip, SkipBack, Start, End, NextMarker,
  PreviousMarker, GoTo, TakeOver, Bookmark, TypeCommand, Fields, Help, Quit,
  Up, Down, Left, Right, FarUp, FarDown, FarLeft, FarRight,
  Select, NextUnit, PreviousUnit, Move, Attack, Cast, Build, NextKind, Demolish, Haul, Recruit,
  Undo, Redo, Save, Load,
};
// clang-format on

/// Whether `action` works only in the map view.
constexpr bool isMapAction(Action action) { return action >= Action::Select; }

struct ActionInfo {
  Action action;
  std::string_view name;  ///< As written in a key file.
  std::string_view key;   ///< The default key.
  std::string_view help;  ///< Empty if it shares the previous action's line of help.
};

std::span<const ActionInfo> allActions();

/// What each key does.
class KeyTable {
 public:
  /// An action, or a command's payload.
  using Binding = std::variant<Action, Buffer>;

  KeyTable();

  /// Applies a key file: a JSON object that maps each key to an action's name, to a command, or to
  /// null to unbind it. Throws Error (BadInput).
  void rebind(std::string_view json, const Schema& commandSchema);

  [[nodiscard]] const std::map<std::string, Binding>& bindings() const { return bindings_; }
  /// The keys bound to `action`, separated by spaces; empty if there are none.
  [[nodiscard]] std::string keysOf(Action action) const;

 private:
  std::map<std::string, Binding> bindings_;
};

}  // namespace replay::play
