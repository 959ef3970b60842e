#pragma once

// Reads the files of a match side by side, and compares every pair of them.

#include "edit/command_diff.h"
#include "edit/peer_groups.h"
#include "edit/state_comparer.h"
#include "replay/error.h"

namespace replay {

/// What two files of a match showed. Side `a` is the one that was named first.
struct PeerPair {
  [[nodiscard]] PeerRelation relation() const;
  /// The first tick at which the inputs, the outcomes or the states differ.
  [[nodiscard]] std::optional<Tick> partingTick() const;

  bool setUpDifferently = false;
  bool isOneGame = true;
  bool sharesTicks = false;
  std::optional<Tick> firstInputTick;
  /// Where the same commands gave other rejections, or other markers of the game's.
  std::optional<Tick> firstOutcomeTick;
  CommandDifferences commands;  ///< Those of firstInputTick.
  FieldDifferences notes;       ///< Those of both ticks above.
  StateComparer states;
};

struct PeerPairs {
  [[nodiscard]] const PeerPair& of(std::size_t a, std::size_t b) const { return all[at(a, b)]; }
  [[nodiscard]] static std::size_t at(std::size_t a, std::size_t b) {
    const std::size_t later = std::max(a, b);
    return later * (later - 1) / 2 + std::min(a, b);
  }

  std::vector<PeerPair> all;
  // The rest have an element for each file.
  std::vector<ReplayExtent> extents;
  std::vector<StateAgreement> evidence;      ///< How far the file itself has hashes and states.
  std::vector<std::optional<Error>> damage;  ///< What ended its reading early.
};

/// Reads each file once. The result borrows their schemas.
PeerPairs comparePeerPairs(std::span<RecordReader* const> readers);

}  // namespace replay
