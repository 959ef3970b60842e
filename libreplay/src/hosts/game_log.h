#pragma once

#include <array>

#include "replay/failure.h"

namespace replay {

/// Takes what a game's process prints. It keeps the end of that, and picks out the stack lines that
/// formats/protocol.md describes.
class GameLog {
 public:
  /// A process prints this between two replays. What came before it is forgotten.
  static constexpr std::string_view restartLine =
      "\x1e"
      "replay: restart\n";

  /// Takes the next piece of the stream, and returns it without the lines that are meant for this.
  std::string add(std::string_view text);
  /// add(), for a process whose two streams come through pipes of their own. A line waits here
  /// until it has ended, or else the other stream's text could land in the middle of it.
  void addFromPipe(std::string_view text, bool isOutput);
  /// `earlier` is text that counts as printed before all else.
  [[nodiscard]] std::vector<std::string> lastLines(const std::string& earlier = "") const;
  /// The stack that Python's faulthandler has printed last, if any.
  [[nodiscard]] Stack pythonDump() const;

  std::vector<Stack> stacks;   ///< Those that have not been withdrawn, oldest first.
  std::size_t stackLines = 0;  ///< How many have come in all.

 private:
  void keep(std::string_view text);
  /// Returns whether the line was meant for this.
  bool takeMarkedLine(std::string_view line);
  [[nodiscard]] std::size_t startOfPythonDump() const;

  std::string tail_;
  std::array<std::string, 2> openLines_;  // Of standard error, and of standard output.
  std::string markedLine_;                // It has begun, and not yet ended.
  // A crash flushes the game's buffer, which must not push a failed assertion's text out of sight.
  std::vector<std::string> linesBeforeStack_;
  std::size_t countSinceStack_ = 0;
};

}  // namespace replay
