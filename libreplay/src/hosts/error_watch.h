#pragma once

#include <deque>
#include <optional>
#include <string>

namespace replay {

/// Finds the errors that an engine only prints, in one of a game's streams, and tells which answer
/// each came before. formats/protocol.md says how a game asks for that.
class ErrorWatch {
 public:
  /// The game prints this character before each answer.
  static constexpr char mark = '\x1e';

  /// Takes the next piece of the stream.
  void add(std::string_view text);
  /// Whether the game marks its answers here, and the mark of answer number `answer` is yet to
  /// come.
  [[nodiscard]] bool awaits(std::size_t answer) const { return marks_ != 0 && marks_ < answer; }
  /// The first error that came before answer number `answer`. The answer to hello is number 1.
  std::optional<std::string> takeError(std::size_t answer);

 private:
  struct Printed {
    std::size_t answer;
    std::string line;
  };

  void endLine();

  std::string line_;
  std::string prefix_;
  std::size_t marks_ = 0;
  std::deque<Printed> errors_;
};

}  // namespace replay
