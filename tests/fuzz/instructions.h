#pragma once

#include "replay/bytes.h"

namespace replay::fuzz {

/// Decodes an x86-64 instruction at each byte of the input.
void decodeInstructions(Bytes input);

}  // namespace replay::fuzz
