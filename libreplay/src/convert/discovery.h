#pragma once

#include "convert/format.h"

namespace replay {

/// The replays at any depth below `folder`, relative to it and sorted. They go by name, so that a
/// damaged one is still found; but a .txt or .jsonl file has to start like a replay too.
std::vector<std::string> replaysBelow(const std::string& folder, const ReadOptions& options);

}  // namespace replay
