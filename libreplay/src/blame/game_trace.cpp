#include "blame/game_trace.h"

#include <algorithm>
#include <map>

namespace replay {
namespace {

using FrameIndex = std::optional<std::size_t>;

/// For each frame of `trace`, adds those of the game to `frames`, and gives the innermost one.
std::vector<FrameIndex> addGameFrames(const Trace& trace, Symbols& symbols,
                                      std::vector<Trace::Frame>& frames) {
  std::map<std::tuple<FrameIndex, int, std::uint64_t, std::string, std::string>, std::size_t> known;
  std::vector<FrameIndex> innermost;
  for (const Trace::Frame& frame : trace.frames) {
    FrameIndex caller = frame.caller ? innermost[*frame.caller] : std::nullopt;
    Stack inlined = symbols.resolve(frame.place);
    std::ranges::reverse(inlined);
    for (StackFrame& place : inlined) {
      if (!isGameCode(place)) continue;
      const std::uint64_t address = place.function.empty() ? place.address : 0;
      const auto [found, isNew] = known.try_emplace(
          {caller, place.line, address, place.function, place.file}, frames.size());
      if (isNew) frames.push_back({std::move(place), caller});
      caller = found->second;
    }
    innermost.push_back(caller);
  }
  return innermost;
}

}  // namespace

GameTrace::GameTrace(Trace trace, Symbols& symbols)
    : hasEveryLine(trace.hasEveryLine), hasEveryWrite(!trace.narrowedAfter) {
  const std::vector<FrameIndex> innermost = addGameFrames(trace, symbols, frames);
  std::size_t effects = 0;
  for (TraceEvent& traced : trace.events) {
    Event event{std::move(traced), effects};
    if (!event.isLine()) ++effects;
    const FrameIndex frame = innermost[event.frame];
    if (!frame) continue;
    event.frame = *frame;
    // Native code gives an event for each instruction.
    const bool continuesLine = event.isLine() && !frames[*frame].place.module.empty() &&
                               !events.empty() && events.back().isLine() &&
                               events.back().frame == *frame;
    if (continuesLine) {
      std::ranges::move(event.values, std::back_inserter(events.back().values));
    } else {
      events.push_back(std::move(event));
    }
  }
}

Stack GameTrace::stackAt(std::size_t frame) const {
  Stack stack;
  for (FrameIndex index = frame; index; index = frames[*index].caller)
    stack.push_back(frames[*index].place);
  return stack;
}

bool GameTrace::isNative() const { return !frames.empty() && !frames.back().place.module.empty(); }

bool GameTrace::hasLineNumbers() const {
  return std::ranges::any_of(frames, [](const Trace::Frame& each) { return each.place.line > 0; });
}

}  // namespace replay
