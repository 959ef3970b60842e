#pragma once

// Where a replay has no history, the fields that the game wrote in the first divergent tick are the
// best lead to the one that changed first.

#include <map>

#include "replay/verify.h"

namespace replay {

/// Watches the game's view over the ticks that lead up to a divergence.
class SuspectFinder {
 public:
  static constexpr std::int64_t mostTicksWatched = 200;

  /// How many ticks before the divergence are worth watching, for a view of that size.
  static std::int64_t ticksToWatch(std::size_t viewBytes);

  /// Give it the view after each of those ticks, up to the last that agrees with the recording.
  void watch(const Schema& schema, Buffer view);
  /// Give it the view at the divergent tick. If no hash has agreed yet, the game may have differed
  /// from its start, and `includesStart` makes the fields that it set there suspects too.
  void watchDivergence(const Schema& schema, Bytes view, bool includesStart);

  /// The fields that were written, likeliest first. `diverged` gives the commands, and the fields
  /// that differ at a later keyframe.
  [[nodiscard]] FieldDifferences suspectsFor(const CheckResult& diverged) const;

 private:
  /// How often a write like this one would be expected in the ticks that were watched.
  [[nodiscard]] double expectedCountOf(const FieldDifference& write) const;

  std::optional<Buffer> previous_;
  /// How often each change was seen, by the shape of the field's path and then by the change.
  std::map<std::string, std::map<std::string, int>> changes_;
  std::map<std::string, int> uniqueChanges_;  // By shape: how many were seen just once.
  FieldDifferences writes_;
  std::size_t writesInTick_ = 0;  // These come first. The rest are from the start.
};

}  // namespace replay
