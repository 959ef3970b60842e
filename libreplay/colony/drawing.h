#pragma once

#include "core/game_map.h"
#include "replay/picture.h"

namespace replay::colony {

/// The terrain as an image with a pixel for each cell, then the buildings as squares and the units
/// as circles. Each comes in order of id, followed by its glyph, so one tick's is like the last's.
Picture pictureOf(const GameMap& map);

}  // namespace replay::colony
