#pragma once

#include "replay/bytes.h"

namespace replay::fuzz {

/// Loads each line of the input, as JSON, into one described state in C. Whether or not that is
/// refused, the state must stay safe to pack, and what it shows must load again.
void loadDescribed(Bytes input);

}  // namespace replay::fuzz
