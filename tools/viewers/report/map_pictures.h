#pragma once

#include "core/json_writer.h"
#include "replay/playback.h"

namespace replay::report {

/// Re-simulates `replay`, and writes the game's terrain and as many evenly spaced pictures of its
/// units and buildings as fit in `budget` bytes, with more around `focus`. Writes null if the model
/// has no map or does not fit the replay.
void writeMap(JsonWriter& out, RecordReader& replay, Model& model, const PlaybackOptions& options,
              std::optional<Tick> focus, std::size_t budget);

}  // namespace replay::report
