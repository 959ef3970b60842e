#pragma once

#include "replay/bytes.h"

namespace replay::fuzz {

/// Tests the input as a condition on a typed, a JSON and a raw state.
void testCondition(Bytes input);

}  // namespace replay::fuzz
