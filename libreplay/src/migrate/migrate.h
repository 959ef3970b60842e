#pragma once

// Carries a replay over a change of the game's schemas.

#include "migrate/value_migrator.h"
#include "verify/bless.h"

namespace replay {

struct Mapping {
  Renames commands;
  Renames state;  ///< For the start state of a clip.

  /// Reads {"commands": {PATH: NAME or null, …}, "state": {…}}. Throws Error (BadInput).
  static Mapping parse(std::string_view text);
};

struct MigrateOptions {
  Mapping mapping;
  bool allowLoss = false;
};

struct Migration {
  Blessing blessing;
  bool converted = false;  ///< Otherwise the model reads the replay as it is.
  std::int64_t commands = 0;
  std::int64_t droppedCommands = 0;
  std::vector<std::pair<std::string, std::int64_t>> losses;
  std::vector<std::string> unmatched;  ///< Paths of the mapping that the replay's schema lacks.
};

/// Converts the commands and the start state, and then blesses the result. After a loss, divergence
/// is accepted whatever `blessOptions` say. Throws Error (Incompatible) for a loss that was not
/// asked for.
Migration migrate(RecordReader& reader, const Build& build, const PlaybackOptions& playback,
                  const MigrateOptions& options, BlessOptions blessOptions,
                  const BlessHooks& hooks);

}  // namespace replay
