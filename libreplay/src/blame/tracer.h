#pragma once

#include <set>

#include "blame/build_pair.h"

namespace replay {

/// Traces one build, in a new process each time. The tick before the replay's first stands for the
/// game's start. It borrows the build, and its functions throw Error.
class Tracer {
 public:
  explicit Tracer(const ReplayedBuild& build) : build_(build) {}

  /// Traces `tick` as `request` asks, after the `earlier` ticks before it as `earlierRequest` asks.
  /// The result has fewer of those if the replay has, and ends with the trace of `tick`.
  std::vector<GameTrace> trace(Tick tick, const TraceRequest& request, std::int64_t earlier = 0,
                               const TraceRequest& earlierRequest = {});

  /// Traces each of `ticks` in full, in one run.
  std::vector<GameTrace> traceEach(const std::set<Tick>& ticks);
  /// For each place: the first `most` ticks up to `last` in which it runs. Nothing if the game
  /// cannot tell.
  std::optional<std::vector<std::vector<Tick>>> ticksOf(std::vector<StackFrame> places, Tick last,
                                                        std::size_t most);
  Symbols& symbols() { return symbols_; }

  std::vector<std::string> limits;  ///< Those of the last trace.
  GameHash hash;                    ///< The game's, after the last trace.

 private:
  const ReplayedBuild& build_;
  Symbols symbols_;
};

}  // namespace replay
