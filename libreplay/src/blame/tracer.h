#pragma once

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

  std::vector<std::string> limits;  ///< Those of the last trace.
  GameHash hash;                    ///< The game's, after the last trace.

 private:
  const ReplayedBuild& build_;
  Symbols symbols_;
};

}  // namespace replay
