#pragma once

// Settles a replay that two branches have both changed.

#include "replay/stream.h"

namespace replay {

/// Checksums of the parts of a replay that a bless leaves alone.
struct AuthoredParts {
  std::uint64_t setup = 0;     ///< The model's name, seed, config and start.
  std::uint64_t commands = 0;  ///< With the ticks' number and lengths.
  std::uint64_t notes = 0;     ///< Metadata, attachments, and people's markers.

  /// Reads the replay to its end. Throws Error if it is damaged or cut off.
  static AuthoredParts of(RecordReader& reader);
};

enum class MergeChoice { Ours, Theirs, SetupDiffers, CommandsDiffer, NotesDiffer };

/// Chooses the side that loses nothing which a bless could not bring back. `base` is empty if both
/// branches added the file.
MergeChoice chooseSide(const std::optional<AuthoredParts>& base, const AuthoredParts& ours,
                       const AuthoredParts& theirs);

}  // namespace replay
