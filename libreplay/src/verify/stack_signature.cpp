#include "verify/stack_signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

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

}  // namespace

std::string stackSignatureOf(const Failure& failure, bool isHang) {
  const std::string kind = kindInSignature(failure, isHang);
  if (const auto functions = recursingIn(failure.stack, isHang); !functions.empty())
    return fmt::format("{} in a recursion of {}", kind, fmt::join(functions, ", "));
  // The innermost frame alone would not do: it may be a helper through which all assertions fail.
  constexpr std::size_t mostPlaces = 3;
  std::vector<std::string> places;
  for (std::size_t index = 0; index < std::min(failure.stack.size(), mostPlaces); ++index)
    places.push_back(placeInSignature(failure.stack[index], !isHang || index > 0));
  return fmt::format("{} in {}", kind, fmt::join(places, ", from "));
}

}  // namespace replay
