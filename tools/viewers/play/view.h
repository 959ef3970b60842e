#pragma once

#include <functional>

#include "play/keys.h"
#include "play/terminal.h"
#include "replay/model.h"

namespace replay::play {

/// The only ways in which a view can affect the game or talk to the player.
class Controls {
 public:
  virtual ~Controls() = default;
  /// Sends the game a command whose payload is `json`. Throws Error if the payload does not fit the
  /// command schema, or if the user is only watching.
  virtual void issue(std::string_view json) = 0;
  /// Prompts for a line of text. Calls `use` with the answer later, unless the player cancels.
  virtual void ask(std::string question, std::string defaultAnswer,
                   std::function<void(const std::string&)> use) = 0;
};

/// Draws the state of a model. It borrows the model and never changes it.
class View {
 public:
  virtual ~View() = default;

  /// Called after each step.
  virtual void update() = 0;
  /// Called after a seek, when anything may have changed.
  virtual void rebuild() = 0;
  /// How many of the available `rows` the view wants.
  [[nodiscard]] virtual int heightWithin(int rows) const = 0;
  virtual void draw(Terminal& terminal, Area area) = 0;
  /// Handles a key. Throws Error (BadInput) if the player must first do something else, such as
  /// select a unit.
  virtual void act(Action action, Controls& controls) = 0;
};

/// Returns null if the model has no map. `source` is the name that the player's commands carry.
std::unique_ptr<View> mapView(const Model& model, const std::string& source);
/// Lists the state of any model, field by field.
std::unique_ptr<View> fieldsView(Model& model);

struct Shift {
  int x = 0;
  int y = 0;
};

/// How far `action` moves a cursor.
constexpr Shift shiftOf(Action action) {
  constexpr int far = 10;
  const auto along = [&](Action near, Action distant) {
    return action == near ? 1 : action == distant ? far : 0;
  };
  return {along(Action::Right, Action::FarRight) - along(Action::Left, Action::FarLeft),
          along(Action::Down, Action::FarDown) - along(Action::Up, Action::FarUp)};
}

}  // namespace replay::play
