#pragma once

#include "replay/recorder.h"

namespace replay::cli {

/// Where a recording's commands come from: a script, an AI, a peer.
class Feed {
 public:
  virtual ~Feed() = default;
  /// Adds its commands for the recorder's next tick, and may give the tick a length.
  virtual void beforeTick(Recorder& recorder, std::optional<std::uint32_t>& microseconds) = 0;
  virtual void afterTick(Recorder& /*recorder*/, const StepOutput& /*output*/) {}
  /// Not called if no tick was played.
  virtual void afterLastTick(Recorder& /*recorder*/) {}
};

}  // namespace replay::cli
