#pragma once

// Hunts nondeterminism: a model is run in ways that must make no difference.

#include <array>

#include "check/reference.h"

namespace replay {

/// In the order in which they are run: a failure of one would show in the later ones too.
enum class SyncCheck { Twice, Fresh, SaveLoad, Rollback };
constexpr std::array<std::string_view, 4> syncCheckNames = {"twice", "fresh", "save-load",
                                                            "rollback"};
inline std::string_view nameOf(SyncCheck check) {
  return syncCheckNames[static_cast<std::size_t>(check)];
}

struct SyncOptions {
  std::vector<SyncCheck> checks = {SyncCheck::Twice, SyncCheck::Fresh, SyncCheck::SaveLoad,
                                   SyncCheck::Rollback};
  std::int64_t rollback = 8;      ///< Ticks that are played, undone and played again.
  std::int64_t saveInterval = 1;  ///< Ticks from one save and load to the next.
  /// Waits up to a second after the first run, so that a clock of whole seconds shows too.
  bool outwaitsClock = false;
};

struct SyncResult {
  std::int64_t ticks = 0;
  std::vector<SyncCheck> passed;
  std::vector<SyncCheck> skipped;  ///< The model cannot save and load.
  /// Nothing if all is well, or if the plain run itself crashed or hung.
  std::optional<SyncCheck> failed;
  Finding finding;  ///< The fields' `a` is the plain run's.
};

auto partsOf(Is<SyncResult> auto& it) {
  return std::tie(it.ticks, it.passed, it.skipped, it.failed, it.finding);
}

/// Uses the replay's commands only, not its hashes. Throws Error.
SyncResult syncTest(const Subject& subject, const SyncOptions& options);
/// Where the plain run has just been made.
SyncResult syncTest(const Subject& subject, const Reference& plain, const SyncOptions& options);

}  // namespace replay
