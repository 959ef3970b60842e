#pragma once

#include "convert/format.h"

namespace replay {

/// FCEUX movies.
Format fm2Format();

}  // namespace replay
