#pragma once

// Carries a replay over a change of the game's schemas.

#include "check/bless.h"
#include "check/value_migrator.h"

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
  /// After a loss, divergence is accepted whatever this says.
  BlessOptions bless;
};

struct Migration {
  Blessing blessing;
  bool converted = false;  ///< Otherwise the model reads the replay as it is.
  std::int64_t commands = 0;
  std::int64_t droppedCommands = 0;
  std::vector<std::pair<std::string, std::int64_t>> losses;
  std::vector<std::string> unmatched;  ///< Paths of the mapping that the replay's schema lacks.
};

auto partsOf(Is<Migration> auto& it) {
  return std::tie(it.blessing, it.converted, it.commands, it.droppedCommands, it.losses,
                  it.unmatched);
}

/// Converts the commands and the start state, re-simulates the result and renews its keyframes.
/// Throws Error (Incompatible) for a loss that was not asked for.
Migration migrate(const Subject& subject, const MigrateOptions& options);

}  // namespace replay
