#pragma once

#include "record/loop.h"

namespace replay {

/// Checks a game's load before a flight recorder comes to depend on it: a second instance loads a
/// save, and plays the next ticks again. The first check ends before the recorder drops a tick, and
/// each later one comes after twice as many ticks.
class LoadCheck final : public Feed {
 public:
  LoadCheck(Model& model, std::function<std::unique_ptr<Model>()> createTwin, std::int64_t span);

  /// Throws Error (Unsupported) if the second instance reaches another state.
  void afterTick(Recorder& recorder, const StepOutput& output) override;

 private:
  Model& model_;
  std::function<std::unique_ptr<Model>()> createTwin_;
  std::int64_t played_ = 0;
  std::int64_t saveAt_;
  std::int64_t length_;
  std::optional<Buffer> save_;
};

}  // namespace replay
