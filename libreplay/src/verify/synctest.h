#pragma once

// Looks for nondeterminism by running a game in ways that must make no difference.

#include <array>
#include <chrono>
#include <functional>

#include "verify/rollback_checks.h"
#include "verify/versions.h"

namespace replay {

/// They run in this order, since a fault that fails one would fail the later ones too.
enum class SyncCheck { Twice, Fresh, SaveLoad, Rollback, Mispredict };
constexpr std::array<std::string_view, 5> syncCheckNames = {"twice", "fresh", "save-load",
                                                            "rollback", "mispredict"};
inline std::string_view nameOf(SyncCheck check) {
  return syncCheckNames[static_cast<std::size_t>(check)];
}

struct SyncOptions {
  std::vector<SyncCheck> checks = {SyncCheck::Twice, SyncCheck::Fresh, SyncCheck::SaveLoad,
                                   SyncCheck::Rollback, SyncCheck::Mispredict};
  std::int64_t rollback = 8;      ///< The most ticks that are played, undone and played again.
  std::int64_t saveInterval = 1;  ///< Ticks from one save and load to the next.
  /// Loads from one restart of the game to the next. Zero lets the game's start-up time decide.
  std::int64_t restartInterval = 0;
  /// Waits up to a second after the first run, which exposes a game that reads a clock of seconds.
  bool waitsForClock = true;
  /// The `plainRun` of a test in an earlier second. If it comes out the same, no wait is needed.
  std::optional<std::uint64_t> earlierRun;
  /// The checks with rollbacks run the game in a process of its own. That is slower, but a wrong
  /// command which ends the process does not end the check.
  bool isolatesGame = false;
};

struct SyncReport {
  CheckResult result;  ///< In its fields, `a` is from the plain run.
  std::vector<SyncCheck> passed;
  std::vector<SyncCheck> skipped;  ///< Because the model cannot save and load.
  /// The check that failed, or is under way. Nothing if the plain run itself failed.
  std::optional<SyncCheck> check;
  std::int64_t loads = 0;  ///< In the save-load check.
  std::int64_t loadsAfterRestart = 0;
  std::uint64_t plainRun = 0;         ///< A checksum of its hashes.
  std::int64_t mispredictions = 0;    ///< The loads in the mispredict check.
  std::vector<WrongPlay> wrongPlays;  ///< Some from just before that check failed.
  Versions versions;                  ///< syncTest() leaves them to its caller.
};

/// Uses the replay's commands only, not its hashes. `reader` must be able to seek. `onProgress` is
/// called before each check. Throws Error if the replay cannot be played.
SyncReport syncTest(RecordReader& reader, const Build& build, const PlaybackOptions& playback,
                    const SyncOptions& options,
                    const std::function<void(const SyncReport&)>& onProgress = {});

/// Runs the check Twice or Fresh against `reference`, which holds the outcomes of `build`.
CheckResult checkDeterminism(SyncCheck check, RecordReader& reference, const Build& build,
                             const PlaybackOptions& playback);

/// Both of those checks, for a replay whose outcomes have just been renewed. Ok if they would hold.
CheckResult nondeterminismIn(RecordReader& renewed, const Build& build,
                             const PlaybackOptions& playback, bool waitsForClock);

/// Returns once the clock of whole seconds differs from what it was at `start`.
void waitForNextSecond(std::chrono::system_clock::time_point start);

}  // namespace replay
