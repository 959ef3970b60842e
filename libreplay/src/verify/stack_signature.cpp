#include "verify/stack_signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <span>

#include "core/text.h"

namespace replay {
namespace {

std::string withoutFolder(const std::string& path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

std::string placeInSignature(const StackFrame& frame, bool hasSteadyAddress) {
  std::string place = withoutFolder(frame.file.empty() ? frame.module : frame.file);
  if (frame.line != 0) {
    place += fmt::format(":{}", frame.line);
  } else if (frame.address != 0 && hasSteadyAddress) {
    place += fmt::format("+{:#x}", frame.address);
  }
  if (frame.function.empty() || place.empty()) return frame.function + place;
  return fmt::format("{} ({})", frame.function, place);
}

/// A recursion runs out of stack, or is sampled, at any of its calls. So only its functions count.
std::set<std::string> recursingIn(const Stack& stack, bool isHang) {
  const auto nameOf = [](const StackFrame& frame) {
    return frame.function.empty() ? placeInSignature(frame, true) : frame.function;
  };
  const auto recurs = [&](const StackFrame& frame) {
    constexpr std::ptrdiff_t leastRepeats = 3;
    return std::ranges::count(stack, nameOf(frame), nameOf) >= leastRepeats;
  };
  std::set<std::string> functions;
  // A stack that has overflowed is cut off within the recursion.
  if (!recurs(stack.back()) && !(isHang && recurs(stack.front()))) return functions;
  for (const StackFrame& frame : stack) {
    if (recurs(frame)) functions.insert(nameOf(frame));
  }
  return functions;
}

std::string kindInSignature(const Failure& failure, bool isHang) {
  using enum Failure::Kind;
  if (isHang) return "a hang";
  const bool hasEnded =
      failure.kind == GameExited || failure.kind == GameEnded || failure.kind == WorkerEnded;
  return hasEnded ? "it " + failure.details.at(0) : "an exception";
}

/// The words of a function's own name, in lower case: `Log::fatalError` has `fatal` and `error`.
std::vector<std::string> wordsOfFunction(std::string_view function) {
  std::vector<std::string> words;
  unsigned char before = '_';
  for (const unsigned char letter : function.substr(function.find_last_of(":.") + 1)) {
    if (std::isalpha(letter) != 0) {
      if (std::isalpha(before) == 0 || (std::islower(before) != 0 && std::isupper(letter) != 0))
        words.emplace_back();
      words.back() += static_cast<char>(letter);
    }
    before = letter;
  }
  std::ranges::transform(words, words.begin(), toLower);
  return words;
}

// Only the name can tell: `require`, which calls `fatal`, looks like any function that checks its
// argument. Games use some of these words for their rules, as in `P_CheckSight` and `Unit::die`.
bool isErrorHelper(const StackFrame& frame) {
  const std::vector<std::string> words = wordsOfFunction(frame.function);
  if (words.empty()) return false;
  const auto has = [](const auto& some, std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(some, wanted) != some.end();
  };
  return has(words, {"assert", "assertion", "fatal", "unreachable"}) ||
         has(std::span(words).last(1), {"error", "fail", "require", "ensure", "expect"}) ||
         (words.size() == 1 && has(words, {"check", "verify"})) ||
         has(std::array{toLower(frame.function)}, {"die", "panic", "bail"});
}

}  // namespace

Stack withoutErrorHelpers(const Stack& stack) {
  if (stack.empty()) return stack;
  return {std::find_if_not(stack.begin(), stack.end() - 1, isErrorHelper), stack.end()};
}

std::string stackSignatureOf(const Failure& failure, bool isHang) {
  const std::string kind = kindInSignature(failure, isHang);
  if (const auto functions = recursingIn(failure.stack, isHang); !functions.empty())
    return fmt::format("{} in a recursion of {}", kind, fmt::join(functions, ", "));
  // The innermost frame alone would not do: it may be a helper whose name does not say so.
  const Stack& stack = failure.stack;
  std::vector<std::string> places;
  for (const StackFrame& frame : stack) {
    places.push_back(placeInSignature(frame, !isHang || !places.empty()));
    if (places.size() > 1 && !isErrorHelper(frame)) break;
  }
  // With no helper in sight, one more function counts, but not which of its lines made the call.
  if (places.size() == 2 && stack.size() > 2 && !isErrorHelper(stack[0]))
    places.push_back(stack[2].function.empty() ? placeInSignature(stack[2], true)
                                               : stack[2].function);
  return fmt::format("{} in {}", kind, fmt::join(places, ", from "));
}

}  // namespace replay
