#pragma once

#include <vector>

#include "replay/bytes.h"

namespace replay::libretro {

/// The MD5 digests by which an FCEUX movie may name this ROM, the likeliest first. Empty unless it
/// is an iNES file.
std::vector<Buffer> fceuxChecksumsOf(Bytes rom);

}  // namespace replay::libretro
