#include "blame/event_alignment.h"

#include <algorithm>

namespace replay {
namespace {

/// Some of a trace's events.
struct Selection {
  /// Takes the lines, or all but the lines, from `begin` up to `end`.
  Selection(const KeyedTrace& from, bool takesLines, std::size_t begin, std::size_t end) {
    for (std::size_t event = begin; event < end; ++event) {
      if (from.trace.events[event].isLine() != takesLines) continue;
      events.push_back(event);
      keys.push_back(from.keys[event]);
    }
  }

  std::vector<std::size_t> events;
  std::vector<std::uint64_t> keys;
};

std::vector<Match> alignSelected(Selection a, Selection b, bool fromEnd) {
  for (Selection* each : {&a, &b}) {
    if (!fromEnd) break;
    std::ranges::reverse(each->events);
    std::ranges::reverse(each->keys);
  }
  std::vector<Match> matches = align(a.keys, b.keys);
  for (Match& match : matches) match = {a.events[match.a], b.events[match.b]};
  if (fromEnd) std::ranges::reverse(matches);
  return matches;
}

std::size_t firstLineOf(const GameTrace& trace) {
  return std::ranges::find_if(trace.events, &GameTrace::Event::isLine) - trace.events.begin();
}

}  // namespace

std::vector<Match> alignEvents(const KeyedTrace& a, const KeyedTrace& b) {
  if (a.trace.hasEveryLine && b.trace.hasEveryLine) return align(a.keys, b.keys);
  // The lines of two windows begin at different points of the tick. So the writes and notes are
  // matched first, and then the lines between each two of those.
  const Match end{a.keys.size(), b.keys.size()};
  std::vector<Match> effects = alignSelected({a, false, 0, end.a}, {b, false, 0, end.b}, false);
  effects.push_back(end);
  const Match firstLine{firstLineOf(a.trace), firstLineOf(b.trace)};
  std::vector<Match> matches;
  Match next{0, 0};
  for (const Match effect : effects) {
    const bool linesBeginHere = next.a <= firstLine.a || next.b <= firstLine.b;
    std::ranges::copy(
        alignSelected({a, true, next.a, effect.a}, {b, true, next.b, effect.b}, linesBeginHere),
        std::back_inserter(matches));
    matches.push_back(effect);
    next = {effect.a + 1, effect.b + 1};
  }
  matches.pop_back();
  return matches;
}

}  // namespace replay
