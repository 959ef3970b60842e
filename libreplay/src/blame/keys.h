#pragma once

// What matching two builds needs: keys that stand for places and events, and a count of votes.

#include <algorithm>
#include <map>

#include "trace/trace.h"

namespace replay {

inline std::uint64_t keyOf(std::uint64_t key, std::uint64_t more) {
  key = (key ^ (key >> 29) ^ more) * 0x9e3779b97f4a7c15;
  return key + 1;
}

inline std::uint64_t keyOf(std::uint64_t key, std::string_view more) {
  return keyOf(key, std::hash<std::string_view>()(more));
}

template <typename Choice>
Choice winnerOf(const std::map<Choice, int>& votes) {
  return std::ranges::max_element(votes, {}, &std::pair<const Choice, int>::second)->first;
}

/// A variable's name is left out, since renaming it changes nothing.
inline std::uint64_t keyOf(std::uint64_t key, const TraceEvent& event) {
  key = keyOf(key, static_cast<std::uint64_t>(event.kind));
  std::uint64_t values = 0;
  for (const TracedValue& value : event.values)
    values += keyOf(keyOf(0, event.kind == TraceEvent::Kind::Line ? "" : value.name), value.after);
  return keyOf(key, values);
}

}  // namespace replay
