#pragma once

#include <optional>
#include <string>

#include "replay/playback.h"

namespace replay {

/// Why values written with `recorded` would be misread with `current`, such as `move.x was
/// removed`; nothing if they read the same. Added fields, kinds and enum values do no harm, nor
/// does a list whose elements became the first field of a struct.
std::optional<std::string> schemaMisfit(const Schema& recorded, const Schema& current);

inline bool isSameRate(TickRate a, TickRate b) {
  return std::uint64_t{a.ticks} * b.seconds == std::uint64_t{b.ticks} * a.seconds;
}

/// Throws Error (Incompatible) if `model` has another name or content than `recorded`, or would
/// misread its commands.
void requireFit(const ModelInfo& recorded, const ModelInfo& model);

/// Throws Error (Incompatible) if the model has content, such as a mod, that the replay was
/// recorded without. requireFit() allows that, since a hand-written script names no content.
void requireSameContent(const RecordReader& reader, const Model& model,
                        const PlaybackOptions& options);

}  // namespace replay
