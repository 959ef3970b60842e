#pragma once

// Between game times and ticks, or text.

#include <optional>

#include "container/game_time.h"
#include "replay/stream.h"

namespace replay {

/// tickAtTime(), for a replay that may have tick lengths. It must be able to seek, and is left at
/// its start.
std::optional<Tick> tickAtTime(GameTime time, RecordReader& reader);

/// Such as `1:30`, `1:30.5` or `2:01:30`.
std::string formatGameTime(GameTime time);
std::optional<GameTime> parseGameTime(std::string_view text);

}  // namespace replay
