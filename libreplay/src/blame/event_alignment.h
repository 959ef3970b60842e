#pragma once

#include "blame/game_trace.h"
#include "edit/alignment.h"

namespace replay {

/// A trace, with a key for each event. Events with equal keys are the same in both builds.
struct KeyedTrace {
  const GameTrace& trace;
  std::span<const std::uint64_t> keys;
};

/// The events that both builds have, in order.
std::vector<Match> alignEvents(const KeyedTrace& a, const KeyedTrace& b);

}  // namespace replay
