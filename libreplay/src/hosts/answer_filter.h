#pragma once

// Tells a game's answers from whatever else it prints to the same stream.

#include <optional>

#include "core/json.h"
#include "replay/tick.h"

namespace replay {

/// How the answer to a request is recognised. An error is an answer to any request.
struct Expected {
  std::string_view member;   ///< One that the answer has.
  bool mayBeEmpty = false;   ///< The request is optional, so `{}` answers it too.
  std::optional<Tick> tick;  ///< For a step, whose answer also has a "tick".
};

class AnswerFilter {
 public:
  /// The JSON object that `line` is or ends in, if any. It lasts until the next call. A print
  /// without a line end leaves its text in front of the next answer.
  const Json* objectIn(std::string_view line);
  /// Whether the object that objectIn() has just returned is the answer.
  bool accepts(const Json& object, const Expected& expected);

  /// Notes a line that was not the answer.
  void skip(std::string_view line, const Expected& expected);
  /// Of the lines skipped since the last answer, the likeliest to be a broken answer. May be empty.
  [[nodiscard]] const std::string& suspect() const { return suspect_; }
  void forgetSuspect() { suspect_.clear(); }
  /// Returns suspect() as an answer. Throws Error (BadInput) if it is no JSON object.
  const Json& takeSuspect();
  /// The end of all that was skipped.
  [[nodiscard]] const std::string& skipped() const { return skipped_; }

 private:
  [[nodiscard]] bool fits(const Json& object, const Expected& expected) const;

  JsonDocument document_;
  bool followsText_ = false;  // The object was not the whole line.
  std::string lastAfterText_;
  std::string suspect_;
  int suspicion_ = 0;
  std::string skipped_;
};

/// Removes blanks and carriage returns from both ends.
std::string_view bareLine(std::string_view line);
/// The start of a line that is too long for a message.
std::string excerpt(std::string_view line);

}  // namespace replay
