#pragma once

// The baseline: what a game would write without us. Each command is one Cap'n Proto message, after
// its tick and source, and all go through one zstd stream at the level that we use.

#include "bench/colony_play.h"

namespace replay::bench {

void writeMessageStream(const ColonyPlay& play, const std::string& path);

/// Returns the sum of the sizes of the payloads before tick `end`.
std::uint64_t readMessageStream(const std::string& path, Tick end);

}  // namespace replay::bench
