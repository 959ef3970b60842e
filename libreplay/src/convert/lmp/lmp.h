#pragma once

#include "convert/format.h"

namespace replay {

/// Doom and Heretic demos.
Format lmpFormat();

}  // namespace replay
