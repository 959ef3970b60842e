#pragma once

// The loop that records a model, and the interface of whatever gives it commands.

#include "replay/recorder.h"

namespace replay {

/// The tick that feeds add their commands to.
class NextTick {
 public:
  explicit NextTick(Recorder& recorder) : tick(recorder.nextTick()), recorder_(recorder) {}

  /// Returns the command's position in the tick, by which a Rejection names it.
  std::size_t add(std::string_view source, Bytes payload) {
    recorder_.add(recorder_.source(source), payload);
    return commands_++;
  }

  const Tick tick;
  std::optional<std::uint32_t> microseconds;  ///< The tick's length, if a feed gives it one.

 private:
  Recorder& recorder_;
  std::size_t commands_ = 0;
};

/// A part of a recording that acts in each tick, such as a script, the AIs or the peers.
class Feed {
 public:
  virtual ~Feed() = default;
  virtual void beforeTick(NextTick& /*next*/) {}
  virtual void afterTick(Recorder& /*recorder*/, const StepOutput& /*output*/) {}
};

/// Records one tick with the commands of `feeds`, in their order. If the game breaks an invariant
/// in it, returns an Error (Diverged) that says so.
std::optional<Error> recordTick(Recorder& recorder, Model& model, const std::vector<Feed*>& feeds);

/// Records up to, but not including, `end`. It stops early if `goOn` returns false, and for a
/// broken invariant, which is the result.
std::optional<Error> recordUntil(Tick end, Recorder& recorder, Model& model,
                                 const std::vector<Feed*>& feeds,
                                 const std::function<bool()>& goOn = nullptr);

}  // namespace replay
