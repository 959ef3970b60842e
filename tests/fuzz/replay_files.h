#pragma once

#include <string>

#include "replay/bytes.h"

namespace replay::fuzz {

/// Reads a file, and then summarises, cuts, re-simulates or converts what it holds.
void useReplay(Bytes file, const std::string& format);
/// The same, after recovering it and seeking in it.
void useRply(Bytes file);

}  // namespace replay::fuzz
