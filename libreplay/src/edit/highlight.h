#pragma once

#include "replay/stream.h"

namespace replay {

/// The first and last tick of a clip around the first marker of that name, or else the first whose
/// name contains it in any case. `margin` is in ticks, and ten seconds' worth by default. `reader`
/// must be able to seek. Throws Error (BadInput), with the nearest name, if there is no such
/// marker.
std::pair<Tick, Tick> ticksAround(RecordReader& reader, const std::string& marker,
                                  std::optional<std::int64_t> margin);

}  // namespace replay
