#pragma once

// A replay's state at one tick. The reader must be able to seek, and is left anywhere.

#include "replay/playback.h"

namespace replay {

struct State {
  Buffer hash;  ///< As the default channel has it; empty if that is not known.
  Schema schema;
  std::optional<Buffer> save;
  std::optional<Buffer> ownView;  ///< Where the view is not the save.
  /// False if no recorded hash vouches for it.
  bool confirmed = true;

  /// Throws Error (Unsupported) if the model could neither save nor show its state.
  [[nodiscard]] Bytes view() const;
};

/// The tick before the first is the start. Throws as Playback::seek() does.
State simulateState(RecordReader& reader, Tick tick, Model& model, const PlaybackOptions& options);

/// Nothing unless the tick has a keyframe.
std::optional<State> storedState(RecordReader& reader, Tick tick);

}  // namespace replay
