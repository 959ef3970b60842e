#pragma once

#include "core/json_writer.h"
#include "replay/playback.h"

namespace replay::report {

/// Plays a colony, and writes its terrain and as many evenly spaced pictures as fit `budget`, with
/// more around `focus`. Writes null for any other model, and for a replay that it cannot start.
void writeColonyMap(JsonWriter& out, RecordReader& replay, Model& model,
                    const PlaybackOptions& options, std::optional<Tick> focus, std::size_t budget);

}  // namespace replay::report
