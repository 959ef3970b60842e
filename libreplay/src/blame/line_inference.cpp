#include "blame/line_inference.h"

#include <algorithm>
#include <set>

#include "blame/keys.h"
#include "edit/alignment.h"

namespace replay {
namespace {

using Line = MovedLines::key_type;
using Votes = std::map<Line, std::map<int, int>>;  // How often a line was seen with each shift.

/// The events that have values, with keys that hold no line number.
struct ValuedEvents {
  explicit ValuedEvents(const GameTrace& trace) {
    std::vector<std::uint64_t> frameKeys;
    frameKeys.reserve(trace.frames.size());
    for (const Trace::Frame& frame : trace.frames)
      frameKeys.push_back(keyOf(frame.caller ? frameKeys[*frame.caller] : 0, frame.place.function));
    for (const GameTrace::Event& event : trace.events) {
      calls.push_back(frameKeys[event.frame]);
      if (event.values.empty()) continue;
      indices.push_back(calls.size() - 1);
      keys.push_back(keyOf(calls.back(), event));
    }
  }

  std::vector<std::uint64_t> calls;  // For every event: the functions that it is in.
  std::vector<std::size_t> indices;
  std::vector<std::uint64_t> keys;
};

/// Events that give the same values in the same functions are of one line. So are those between
/// two such events, if both builds have as many.
void addVotes(Votes& votes, const GameTrace& before, const GameTrace& now, int weight) {
  const ValuedEvents a(before);
  const ValuedEvents b(now);
  std::map<std::pair<std::size_t, std::size_t>, int> framePairs;
  Match next{0, 0};
  for (const Match valued : align(a.keys, b.keys)) {
    const Match match{a.indices[valued.a], b.indices[valued.b]};
    const bool isParallel = std::ranges::equal(std::span(a.calls).first(match.a).subspan(next.a),
                                               std::span(b.calls).first(match.b).subspan(next.b));
    for (next = isParallel ? next : match; next.a <= match.a; ++next.a, ++next.b)
      framePairs[{before.events[next.a].frame, now.events[next.b].frame}] += weight;
  }
  for (const auto& [frames, count] : framePairs) {
    const Stack oldStack = before.stackAt(frames.first);
    const Stack newStack = now.stackAt(frames.second);
    for (std::size_t depth = 0; depth < std::min(oldStack.size(), newStack.size()); ++depth)
      votes[{oldStack[depth].file, oldStack[depth].line}]
           [newStack[depth].line - oldStack[depth].line] += count;
  }
}

/// A line with no vote has moved as the line above it has, or as the one below. The choice is the
/// one that leads to a line of `unclaimed`, and else the nearer.
int shiftOf(const StackFrame& frame, const MovedLines& known,
            const std::set<std::pair<std::string, int>>& unclaimed) {
  const auto below = known.lower_bound({frame.file, frame.line});
  std::multimap<int, int> shiftsByDoubt;
  for (const auto neighbour : {below == known.begin() ? known.end() : std::prev(below), below}) {
    if (neighbour == known.end() || neighbour->first.first != frame.file) continue;
    const int shift = neighbour->second - neighbour->first.second;
    const bool fits = unclaimed.contains({frame.function, frame.line + shift});
    shiftsByDoubt.emplace(std::abs(neighbour->first.second - frame.line) + (fits ? 0 : 1000),
                          shift);
  }
  return shiftsByDoubt.empty() ? 0 : shiftsByDoubt.begin()->second;
}

}  // namespace

MovedLines inferMovedLines(const BuildTraces& before, const BuildTraces& now) {
  Votes votes;
  // Once the builds have parted, equal values may come from other lines.
  addVotes(votes, before.agreeing, now.agreeing, 100);
  addVotes(votes, before.failing, now.failing, 1);
  // An extra call can take over the value of a later one, which then seems to have moved. If no
  // other line has, then it has not either.
  if (std::ranges::count_if(votes, [](auto& line) { return !line.second.contains(0); }) <= 1)
    return {};
  MovedLines known;
  for (const auto& [line, shifts] : votes) known[line] = line.second + winnerOf(shifts);
  std::set<std::pair<std::string, int>> unclaimed;  // By function.
  for (const auto& [frame, caller] : now.failing.frames)
    unclaimed.emplace(frame.function, frame.line);
  for (const auto& [frame, caller] : before.failing.frames) {
    if (const auto found = known.find({frame.file, frame.line}); found != known.end())
      unclaimed.erase({frame.function, found->second});
  }
  MovedLines all = known;
  for (const GameTrace* trace : {&before.failing, &before.agreeing}) {
    for (const auto& [frame, caller] : trace->frames)
      all.try_emplace({frame.file, frame.line}, frame.line + shiftOf(frame, known, unclaimed));
  }
  return all;
}

}  // namespace replay
