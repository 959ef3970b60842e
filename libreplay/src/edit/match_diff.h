#pragma once

// Compares all the files of one match, which may begin and end at different ticks.

#include "edit/state_comparer.h"
#include "replay/error.h"

namespace replay {

/// Every pair of files is compared, so their number has a limit.
constexpr std::size_t mostPeerFiles = 256;

struct PeerFile : ReplayExtent {
  /// How many of its ticks another file has too, up to the tick where their states part.
  std::int64_t ticksCompared = 0;
  StateAgreement agreement;  ///< With any other file, before their states part.
  /// Its hash channels that were compared with no other file of its group, if that has any.
  std::vector<std::string> uncheckedChannels;
  /// No file differs, but no state was compared from this tick on, which another file has too.
  std::optional<Tick> uncheckedFrom;
  bool isUndecided = false;     ///< It agrees with another group too.
  std::optional<Error> damage;  ///< If set, it was compared only as far as it could be read.
};

/// How a group differs from an earlier one, which is side `a`. Its commands and notes are only
/// those of the tick where they first differ.
struct Parting : PairDiff {
  std::array<std::size_t, 2> groups{};
  std::array<std::size_t, 2> files{};  ///< One of each group. These two prove it best.
  /// One of each group, for people to look at: complete and long, of those that show as much.
  std::array<std::size_t, 2> shownFiles{};
  std::optional<Tick> tick;         ///< Unset if only the set-up differs.
  std::optional<Error> whyInexact;  ///< See askGame().
};

struct MatchDiff {
  std::vector<PeerFile> files;
  /// The positions of the files that agree. The largest group is first, and groups of one size are
  /// in the order in which they part from it.
  std::vector<std::vector<std::size_t>> groups;
  /// One for each group that differs from an earlier one. Any other shares no tick with those.
  std::vector<Parting> partings;
  bool isTied = false;  ///< Without the undecided files, the first group is no larger than a rival.
  bool hasStates = false;  ///< Some file has hashes or states.
  /// Within each group, a chain of compared states leads from any file to any other.
  bool areStatesLinked = true;

  /// Whether all files agree, in their states too if the match has any.
  [[nodiscard]] bool equal() const;
};

/// Reads each file once, in memory that does not grow with their length. Metadata, attachments,
/// people's markers, rollbacks and predicted ticks part no files. Throws Error (BadInput) for fewer
/// than two files or more than mostPeerFiles, and Error (Corrupt) for a state that cannot be read.
MatchDiff diffMatch(std::span<RecordReader* const> readers);

/// Throws as diffMatch() does for that many files.
void requirePeerCount(std::size_t count);

}  // namespace replay
