#pragma once

// Edits of a replay. Each gives a reader of the result, which copy() can write in any format.

#include <memory>
#include <optional>

#include "replay/playback.h"

namespace replay {

/// Returns `reader` itself if it can seek. Otherwise it copies the replay to a temporary file, and
/// returns a reader of that. Throws Error if the replay is damaged or the copy cannot be written.
std::unique_ptr<RecordReader> makeSeekable(std::unique_ptr<RecordReader> reader);

struct TruncateOptions {
  /// The first and the last tick to keep. Each defaults to the replay's own, and is clamped to it.
  std::optional<Tick> from;
  std::optional<Tick> to;
  /// May be null. With a model that can save, the clip starts exactly at `from` and ends with a
  /// keyframe.
  Model* model = nullptr;
  PlaybackOptions playback;
};

struct Clip {
  enum class Start {
    Exact,    ///< At the tick that was asked for.
    Earlier,  ///< Just after the keyframe before that tick, or at the replay's own start.
    NoState,  ///< At the tick that was asked for, but the clip cannot be re-simulated.
  };

  std::unique_ptr<RecordReader> replay;
  Start start = Start::Exact;
};

/// Cuts a replay. `reader` must be able to seek, and the clip borrows it. Reading the clip reads
/// the whole replay once. With a model, a clip that starts from a saved state is played here, to
/// prove that it verifies by itself.
///
/// Throws Error: OutOfRange if no tick is left; Diverged if the model does not reproduce the state
/// that the clip must start from, or plays differently after loading it.
Clip truncate(RecordReader& reader, const TruncateOptions& options);

}  // namespace replay
