#pragma once

#include "container/tick_buffer.h"
#include "os/pipe.h"
#include "replay/recorder.h"

namespace replay {

/// Checks a game's load before a flight recorder comes to depend on it: a copy of the game loads a
/// save, and plays the next ticks again. The first check ends before the recorder drops a tick, and
/// each later one comes after twice as many ticks.
class LoadCheck {
 public:
  /// `options` say how to copy the game, and must outlive this object.
  LoadCheck(const Header& header, const RecorderOptions& options);

  /// Takes the tick that `model` has just played. Throws Error if the load has proved inexact.
  void afterStep(Model& model, const TickRecord& tick, std::span<const std::string> sources);
  /// Starts again, as is needed after ticks that afterStep() was not given.
  void restart();

 private:
  void check(Model& model, std::uint64_t expected, std::span<const std::string> sources);
  void playAgain(Model& copy, std::uint64_t expected, std::span<const std::string> sources);

  const RecorderOptions& options_;
  std::uint64_t seed_;
  std::string config_;
  std::int64_t halfSpan_;
  std::int64_t played_ = 0;
  std::int64_t saveAt_;
  std::optional<Buffer> save_;
  std::vector<TickBuffer> ticks_;  // Those since the save.
  os::Pipe answer_;                // A forked copy sends what is wrong with the load.
};

}  // namespace replay
