#pragma once

#include <map>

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
  void afterStep(Model& model, const TickRecord& tick, const StepOutput& output,
                 std::span<const std::string> sources);
  /// Call this for a tick that afterStep() was not given. A check that needs that tick starts
  /// again.
  void missTick();
  /// The game has loaded, and plays `next` again.
  void rewind(Tick next);

 private:
  /// All that a replay would compare at one tick.
  struct Outcome {
    static Outcome of(Model& model, const StepOutput& output);

    std::uint64_t hash = 0;
    std::optional<Buffer> view;
    std::map<std::string, Buffer> channels;
  };

  void check(Model& model, const Outcome& expected, std::span<const std::string> sources);
  [[nodiscard]] bool playsAgainTo(const Outcome& expected, Model& copy,
                                  std::span<const std::string> sources);
  [[nodiscard]] Error refusal(const std::optional<Error>& cause) const;

  const RecorderOptions& options_;
  Schema stateSchema_;
  std::uint64_t seed_;
  std::string config_;
  std::int64_t halfSpan_;
  std::int64_t played_ = 0;
  Tick next_;
  std::int64_t saveAt_;
  std::optional<Buffer> save_;
  std::vector<TickBuffer> ticks_;  // Those since the save.
  os::Pipe answer_;                // A forked copy sends what is wrong with the load.
};

}  // namespace replay
