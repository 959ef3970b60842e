#pragma once

// Finds the replays that a suite could do without.

#include <set>

#include "suite/suite.h"

namespace replay {

struct PruneCandidate {
  std::string path;
  std::int64_t ticks = 0;
  /// What it tests, in words: kinds of command, the game's markers, and expectations.
  std::set<std::string> covers;
  bool isQuarantined = false;

  /// Reads the replay to its end. Throws Error if it is damaged.
  static PruneCandidate of(const std::string& path, RecordReader& reader, const SuiteEntry& entry);
};

struct Pruning {
  struct Entry {
    bool isKept = false;
    std::vector<std::string> aloneCovers;  ///< What no other replay that is kept covers.
  };

  std::vector<Entry> entries;  ///< One for each candidate.
  bool isSmallest = true;      ///< False if the search could not rule out a smaller subset.
};

/// Keeps the fewest replays that cover all that the candidates do, and prefers short ones. One in
/// quarantine is kept, but stands in for no other, since it cannot fail a build.
Pruning proposePruning(std::span<const PruneCandidate> candidates);

}  // namespace replay
