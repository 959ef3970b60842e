#include "core/failure_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace replay {
namespace {

struct FailurePattern {
  Failure::Kind kind;
  std::string_view cause;
  /// The cause without its hashes, if it has any. A short hash can look like a word.
  std::string_view general = cause;
};

const FailurePattern& patternOf(Failure::Kind kind) {
  using enum Failure::Kind;
  static constexpr auto patterns = std::to_array<FailurePattern>({
      {None, "{}"},  // This is also for the kinds that are not listed.
      {Exception, "the model threw: {}"},
      {Reported, "it failed: {}"},
      {GameExited, "it {}"},
      {GameEnded, "it {}"},
      {WorkerEnded, "its process {}"},
      {Protocol, "its answer breaks the protocol: {}"},
      {Hash, "the hash was {}, and is now {}", "the hash was N, and is now N"},
      {Channel, "the hash of {} was {}, and is now {}", "the hash of {} was N, and is now N"},
      {LostChannel, "the hash of {} was {}, and the game no longer gives it",
       "the hash of {} was N, and the game no longer gives it"},
      {NewRejection, "command {} was accepted, and is now rejected ({})"},
      {LostRejection, "command {} was rejected ({}), and is now accepted"},
      {OtherReason, "command {} was rejected ({}), and is now rejected for another reason ({})"},
      {LostMarker, "the game marked {}, and now marks {}"},
      {TickRate, "the tick rate was {}, and is now {}"},
      {Save, "loading the keyframe's save does not give its state: {}"},
      {RunHashes, "the hashes are {} and {}", "the hashes are N and N"},
      {RunChannel, "the hashes of {} differ"},
      {RunRejection, "command {} is rejected on one side only ({})"},
      {RunReasons, "a command is rejected for different reasons"},
      {NotRepeated, "the runs differed, but did not when they were repeated"},
      {Expectation, "expected {}"},
  });
  const auto* found = std::ranges::find(patterns, kind, &FailurePattern::kind);
  return found != patterns.end() ? *found : patterns.front();
}

std::string filledIn(std::string_view pattern, std::vector<std::string> details) {
  details.resize(3);
  return fmt::format(fmt::runtime(pattern), details[0], details[1], details[2]);
}

/// Such as `17`, `0x7f30`, a hash, a UUID, `u7`, `unit_7` or `player17`, but not `vec3`.
bool isNumberOrId(std::string_view word) {
  constexpr std::size_t shortestHash = 8;
  constexpr std::string_view digits = "0123456789";
  const std::size_t digit = word.find_first_of(digits);
  if (digit == std::string_view::npos) return false;
  if (digit == word.find_first_not_of("-.")) return true;
  if (word.size() >= shortestHash &&
      word.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos)
    return true;
  const std::size_t end = std::min(word.find_first_not_of(digits, digit), word.size());
  if (word.find_first_not_of(".!?", end) != std::string_view::npos) return false;
  return digit == 1 || end - digit > 1 || word[digit - 1] == '_' || word[digit - 1] == '-';
}

/// The length of the path that `text` begins with, or zero. `3/4` and `and/or` are none.
std::size_t lengthOfPath(std::string_view text) {
  constexpr std::size_t longest = 1000;
  text = text.substr(0, longest);
  const bool hasDrive = text.size() > 2 && text[1] == ':' && (text[2] == '\\' || text[2] == '/');
  const std::string_view word =
      text.substr(0, text.find_first_of(" ,;:()[]{}=\"'", hasDrive ? 2 : 0));
  const std::size_t slash = word.find_last_of("/\\");
  if (slash == std::string_view::npos || word.size() < 3) return 0;
  const std::size_t dot = word.find('.', slash);
  const bool hasExtension =
      dot != std::string_view::npos && dot + 1 < word.size() && word[dot + 1] > '9';
  return hasDrive || hasExtension || word[0] == '/' || word[0] == '~' ? word.size() : 0;
}

}  // namespace

std::string withoutNumbers(std::string_view text) {
  constexpr std::string_view separators = " ,;:()[]{}<>=#@\"'/";
  std::string shape;
  bool mayBePath = true;
  while (!text.empty()) {
    const std::size_t path = mayBePath ? lengthOfPath(text) : 0;
    const std::size_t length = std::max<std::size_t>(text.find_first_of(separators), 1);
    const std::string_view word = text.substr(0, path > 0 ? path : length);
    shape += path > 0 ? "PATH" : isNumberOrId(word) ? "N" : word;
    mayBePath = word != "/" && separators.find(word.back()) != std::string_view::npos;
    text.remove_prefix(word.size());
  }
  return shape;
}

std::string describe(const Failure& failure) {
  return filledIn(patternOf(failure.kind).cause, failure.details);
}

std::string generalise(const Failure& failure) {
  // An expectation is the same for all of its replays, and its numbers tell it from others.
  if (failure.kind == Failure::Kind::Expectation) return describe(failure);
  std::vector<std::string> details;
  std::ranges::transform(failure.details, std::back_inserter(details), withoutNumbers);
  std::string text = failure.place.empty() ? "" : withoutNumbers(failure.place) + ": ";
  text += filledIn(patternOf(failure.kind).general, details);
  // A log differs from run to run. But if a game exits by itself, its last line tends to say why.
  if (failure.kind == Failure::Kind::GameExited && !failure.log.empty())
    text += ": " + withoutNumbers(failure.log.back());
  return text;
}

}  // namespace replay
