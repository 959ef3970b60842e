#pragma once

#include "convert/format.h"

namespace replay {

/// Paths relative to a folder, sorted.
struct FoundReplays {
  std::vector<std::string> replays;
  /// JSON Lines with no header: scripts, results, or replays whose header is spoilt.
  std::vector<std::string> headerless;
  /// Files that are not named as replays are, or that need a schema which was not given.
  std::vector<std::string> others;
};

/// At any depth. Replays go by name, so that a damaged one is still found; but most .txt and .jsonl
/// files are something else, so those have to start like a replay too.
FoundReplays replaysBelow(const std::string& folder, const ReadOptions& options);

}  // namespace replay
