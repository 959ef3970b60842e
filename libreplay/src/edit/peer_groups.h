#pragma once

// Sorts the files of a match into groups, from what each pair of them showed.

#include <functional>
#include <span>
#include <vector>

#include "edit/pair_diff.h"

namespace replay {

enum class PeerRelation { NotCompared, Agree, Differ };

struct PeerGrouping {
  /// Each holds the positions of files, in order. The largest group is first.
  std::vector<std::vector<std::size_t>> groups;
  /// For each file: whether it agrees with another group as well as with its own.
  std::vector<bool> isUndecided;
};

/// No two files of a group differ, and each agrees with another. Agreement is not transitive, since
/// a peer that left early agrees with both sides of a later desync. Such a file joins the group
/// that is the largest without it.
PeerGrouping groupPeers(std::span<const ReplayExtent> files,
                        const std::function<PeerRelation(std::size_t, std::size_t)>& relation);

}  // namespace replay
