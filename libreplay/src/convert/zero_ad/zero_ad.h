#pragma once

#include "convert/format.h"

namespace replay {

/// The commands.txt of a 0 A.D. match.
Format zeroAdFormat();

}  // namespace replay
