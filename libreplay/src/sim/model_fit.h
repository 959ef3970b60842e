#pragma once

#include <optional>
#include <string>

#include "replay/records.h"

namespace replay {

/// Why values written with `recorded` would be misread with `current`, such as `move.x was
/// removed`; nothing if they read the same. Added fields, kinds and enum values do no harm, nor
/// does a list whose elements became the first field of a struct.
std::optional<std::string> schemaMisfit(const Schema& recorded, const Schema& current);

/// Throws Error (Incompatible) if `model` has another name or content than `recorded`, or would
/// misread its commands.
void requireFit(const ModelInfo& recorded, const ModelInfo& model);

}  // namespace replay
