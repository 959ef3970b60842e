#pragma once

// Tells a game's answers from whatever else it prints to the same stream.

#include <optional>
#include <set>

#include "core/json.h"
#include "replay/tick.h"

namespace replay {

/// How the answer to a request is recognised. An error is an answer to any request.
struct Expected {
  std::string_view member;   ///< One that the answer has.
  bool mayBeEmpty = false;   ///< The request is optional, so `{}` answers it too.
  std::optional<Tick> tick;  ///< For a step, whose answer also has a "tick".
};

/// An object that could be the answer and could as well be a print is only a *candidate*. Such are
/// `{}`, a bare error, an object after other text, and one with members that the protocol does not
/// know. A candidate is the answer only if the game goes on without giving a better one.
class AnswerFilter {
 public:
  /// The JSON object that `line` is or ends in, if any. It lasts until the next call. A print
  /// without a line end leaves its text in front of the next answer.
  const Json* objectIn(std::string_view line);

  enum class Fit { None, Candidate, Answer, NextAnswer };
  /// What the object is that objectIn() has just returned. NextAnswer means that it belongs to the
  /// following tick, so the candidate was the answer. `isShared` is false for a stream that no
  /// print can reach.
  Fit judge(const Json& object, const Expected& expected, bool isShared);
  [[nodiscard]] bool hasCandidate() const { return !candidate_.empty(); }
  /// Whether the candidate would be the answer even if `{}` followed it.
  [[nodiscard]] bool isCandidateExact() const { return isCandidateExact_; }
  const Json& takeCandidate(const Expected& expected);
  /// Notes that the request has had its answer, and that any candidate was a print.
  void settle();

  /// Notes a line that was not the answer.
  void skip(std::string_view line, const Expected& expected);
  /// Of the lines skipped since the last answer, the likeliest to be a broken answer. May be empty.
  [[nodiscard]] const std::string& suspect() const { return suspect_; }
  /// Returns suspect() as an answer. Throws Error (BadInput) if it is no JSON object.
  const Json& takeSuspect();
  /// The end of all that was skipped.
  [[nodiscard]] std::string skipped() const;

 private:
  void noteSkipped(std::string_view line);

  JsonDocument document_;
  bool followsText_ = false;  // The object was not the whole line.
  std::string candidate_;
  bool isCandidateExact_ = false;
  // The answers, by their required member, in which this game is known to put members of its own.
  std::set<std::string, std::less<>> extended_;
  std::string suspect_;
  int suspicion_ = 0;
  std::string skipped_;
};

/// Removes blanks and carriage returns from both ends.
std::string_view bareLine(std::string_view line);
/// The start of a line that is too long for a message.
std::string excerpt(std::string_view line);

}  // namespace replay
