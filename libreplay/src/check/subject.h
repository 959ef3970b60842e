#pragma once

#include <chrono>

#include "replay/playback.h"

namespace replay {

/// A replay to check, which may be read any number of times and in any worker.
struct Subject {
  std::function<std::unique_ptr<RecordReader>()> open;
  /// Throws Error if there is none.
  std::function<ModelFactory(const RecordReader&)> modelFor;
  /// The same model, run by a newly started program, in which every address is another; nothing
  /// for a model whose instances all are.
  std::function<std::optional<ModelFactory>(const ModelFactory&)> inFreshProcess;
  PlaybackOptions playback;
  std::chrono::milliseconds timeout{};  ///< For each call of the model.
};

}  // namespace replay
