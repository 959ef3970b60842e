#pragma once

// Tells the differences of two traces that matter from those that the builds always have.

#include <set>

#include "blame/trace_diff.h"

namespace replay {

/// What the builds did in a tick after which their states were still equal. Places go by key.
struct AgreeingTick {
  AgreeingTick() = default;
  explicit AgreeingTick(const TraceDiff& diff);

  std::set<std::uint64_t> run;
  std::set<std::uint64_t> differing;  ///< The builds differ there with no effect on the state.
  std::set<std::uint64_t> unsteady;   ///< These also include those with slight differences.
};

/// The first difference that is no mere effect of the change on the changed lines. Code that both
/// builds share behaves alike until the fault has run, so the fault is no later than this.
std::optional<TraceDiff::Difference> partingOf(const TraceDiff& diff, const AgreeingTick& agreeing);
/// The same, with no regard to the registers of native code. It may be a little later.
std::optional<TraceDiff::Difference> firmPartingOf(const TraceDiff& diff,
                                                   const AgreeingTick& agreeing);

/// The differences up to the time `end` that are not usual for their place.
std::vector<const TraceDiff::Difference*> surprisesUpTo(std::size_t end, const TraceDiff& diff,
                                                        const AgreeingTick& agreeing);

}  // namespace replay
