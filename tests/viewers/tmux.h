#pragma once

#include "background.h"

namespace replay::test {

/// A shell in a terminal of 100 by 30, on a tmux server of its own. Its prompt is `status N>`.
class Tmux {
 public:
  explicit Tmux(const TempFolder& folder);
  Tmux(const Tmux&) = delete;
  Tmux& operator=(const Tmux&) = delete;
  ~Tmux();

  /// Runs a tmux command.
  std::string operator()(const std::string& command) const;
  /// Keys by tmux's names, with spaces between.
  void press(const std::string& keys) const { (*this)("send-keys -- " + keys); }
  /// Types `text` and Enter.
  void enter(const std::string& text) const;

  [[nodiscard]] std::string screen() const { return (*this)("capture-pane -p"); }
  /// Waits until the screen matches an extended regular expression, and returns the screen.
  std::string await(const std::string& pattern) const;

 private:
  const TempFolder& folder_;
  TempFolder own_;
};

}  // namespace replay::test
