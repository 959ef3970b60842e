#pragma once

#include <functional>

#include "replay/playback.h"

namespace replay {

/// What a cut will hold, worked out before anything is written.
struct Cut {
  enum class Start {
    Exact,    ///< At the tick that was asked for.
    Earlier,  ///< After the keyframe before it, or at the replay's own start.
    NoState,  ///< At that tick, but the clip cannot be re-simulated.
  };

  Header header;
  std::int64_t ticks = 0;
  Start start = Start::Exact;
  /// For the last tick, where it had no keyframe and the model could give one.
  std::optional<Keyframe> finalKeyframe;
  Buffer finalHash;
};

/// Both ends are included, and one that lies outside the replay is moved to the replay's own.
/// `reader` must be able to seek, and `model` may be null. Throws Error: OutOfRange if no tick is
/// left; Diverged if the model does not reproduce the state that the clip must start from.
Cut planCut(RecordReader& reader, std::optional<Tick> from, std::optional<Tick> to, Model* model,
            const PlaybackOptions& options = {});

/// Also finishes `writer`, which was made with the cut's header.
void writeCut(RecordReader& reader, const Cut& cut, RecordWriter& writer);

}  // namespace replay
