#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct screen;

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

/// The whole terminal, which it gives back as it was. Have one at a time.
class Terminal {
 public:
  /// Throws Error (Unsupported) unless there is one to take.
  static void require();
  /// Whether nextKey() can return `name`.
  static bool isKeyName(std::string_view name);

  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// A character as it was typed, or a name such as "space", "shift-up" or "ctrl-r".
  std::optional<std::string> nextKey(std::chrono::milliseconds longest);
  [[nodiscard]] bool isClosed() const;

  /// Starts an empty picture, and returns its present size.
  Area beginPicture();
  /// Escapes `text`, cuts it at the screen's edge, and returns the column after it.
  int put(int x, int y, std::string_view text, Style style = {});
  /// Sends what differs from the last picture.
  void showPicture();

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> keyboard_;
  std::string earlierLocale_;
  screen* screen_ = nullptr;
  bool hasColour_ = false;
};

}  // namespace replay::play
