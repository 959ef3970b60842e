#pragma once

#include "convert/format.h"

namespace replay {

/// Warcraft III replays.
Format w3gFormat();

}  // namespace replay
