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

/// Finds the replays at any depth below `folder`. They are recognised by file name, so that a
/// damaged one is still found. Most .txt and .jsonl files are not replays, so those must also start
/// like one.
FoundReplays replaysBelow(const std::string& folder, const ReadOptions& options);

}  // namespace replay
