#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace replay::play {

enum class Colour { Plain, Red, Green, Yellow, Blue, Magenta, Cyan };

struct Style {
  Colour colour = Colour::Plain;
  bool bold = false;
  bool dim = false;
  bool reverse = false;
};

struct Area {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

/// Takes over the terminal, and restores it when destroyed. Only one may exist at a time.
class Terminal {
 public:
  /// Throws Error (Unsupported) if standard output is not a terminal.
  static void require();
  /// Whether nextKey() can return `name`.
  static bool isKeyName(std::string_view name);

  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// Waits up to `longest` for a key. Returns the character typed, or a name such as "space",
  /// "shift-up" or "ctrl-r".
  std::optional<std::string> nextKey(std::chrono::milliseconds longest);
  [[nodiscard]] bool isClosed() const;

  /// Starts an empty frame, and returns the current size of the screen.
  Area beginFrame();
  /// Draws `text` with control characters escaped, cut off at the screen's edge. Returns the column
  /// after it.
  int put(int x, int y, std::string_view text, Style style = {});
  /// Updates the screen with what changed since the last frame.
  void showFrame();

 private:
  /// The name of a key that types a space or a control character.
  static std::optional<std::string> nameOfControl(char32_t code);
  static bool mayUseColour();

  struct Screen;
  std::shared_ptr<Screen> screen_;
  bool hasColour_ = false;
};

}  // namespace replay::play
