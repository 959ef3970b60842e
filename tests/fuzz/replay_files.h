#pragma once

#include <string>

#include "replay/bytes.h"

namespace replay::fuzz {

/// Reads a file and follows its history, and then summarises, cuts, re-simulates or converts it.
void useReplay(Bytes file, const std::string& format);
/// The same, after recovering it and seeking in it.
void useRply(Bytes file);

}  // namespace replay::fuzz
