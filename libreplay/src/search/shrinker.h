#pragma once

// Delta debugging: which smaller candidates to try, and in what order.

#include <functional>

#include "search/script.h"

namespace replay {

class Shrinker {
 public:
  /// Tries `make(0)` up to `make(count - 1)`, and gives the position of the first that still fails.
  /// That one becomes `best`, cut after its failure.
  using TryInOrder = std::function<std::optional<std::size_t>(
      std::size_t count, const std::function<Candidate(std::size_t)>& make, Candidate& best)>;

  Shrinker(Candidate& best, TryInOrder tryInOrder) : best_(best), try_(std::move(tryInOrder)) {}

  /// Shrinks until no single command can go, and no command can come earlier.
  void shrink();
  /// Takes away each run of `size` commands that can go. Returns whether there was one.
  bool removeRuns(std::size_t size);
  /// Removes ticks from the end, for a failure that does not say in which tick it happens.
  void shortenEnd() { shortenGap(best_.picks.size()); }

 private:
  bool closeAllGaps();
  bool shortenGap(std::size_t position);

  Candidate& best_;
  TryInOrder try_;
};

}  // namespace replay
