#pragma once

#include "replay/bytes.h"

namespace replay::fuzz {

/// Compares two builds as `blame` does. The input's parts are an old and a new file of source, and
/// a trace of each, with a line of `===` between them.
void compareTraces(Bytes input);

}  // namespace replay::fuzz
