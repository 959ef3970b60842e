#pragma once

#include <functional>

#include "play/keys.h"
#include "play/terminal.h"
#include "replay/model.h"

namespace replay::play {

/// All that a view can do to the game.
class Controls {
 public:
  virtual ~Controls() = default;
  /// Gives a command, as the text form has it. Throws Error if it cannot be given.
  virtual void issue(std::string_view json) = 0;
  /// Calls `use` later, unless the question is cancelled.
  virtual void ask(std::string question, std::string usualAnswer,
                   std::function<void(const std::string&)> use) = 0;
};

/// Shows a model, which it borrows and only reads.
class View {
 public:
  virtual ~View() = default;

  /// After each step.
  virtual void update() = 0;
  /// After a jump in time.
  virtual void rebuild() = 0;
  /// How many of `rows` it would like to fill.
  [[nodiscard]] virtual int heightWithin(int rows) const = 0;
  virtual void draw(Terminal& terminal, Area area) = 0;
  /// Throws Error (BadInput), with what the player should do first.
  virtual void act(Action action, Controls& controls) = 0;
};

/// Null unless the model is the colony. `source` is who plays.
std::unique_ptr<View> colonyView(const Model& model, const std::string& source);
/// For any model: its state, field by field.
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
