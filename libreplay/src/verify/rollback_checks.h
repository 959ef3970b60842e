#pragma once

// Compares a game that rolls back with the same game when it does not.

#include "verify/compare_runs.h"

namespace replay {

/// Gives what `play` finds with `options`. A game need not survive commands that no predictor would
/// make, so while it crashes or hangs on made-up ones, this narrows `options.guesses` and plays
/// again. A note then says so. A crash on repeated commands stands.
CheckResult withBearableGuesses(PlaybackOptions& options, const std::function<CheckResult()>& play);

/// compareRuns() with the rollbacks of `options`, whose guesses it may narrow.
CheckResult compareWithRollbacks(RecordReader& reference, const Build& build,
                                 const ModelFactory& tested, PlaybackOptions& options);

/// The same for any replay that can seek. It is not a failure if the rollbacks change nothing. If
/// wrong commands change nothing, it tries the true ones, and leaves those in `options`.
CheckResult differenceByRollbacks(RecordReader& reader, const ModelFactory& game,
                                  PlaybackOptions& options);

/// Looks for a failure that only rollbacks explain, in a replay that a run without them has judged
/// as `plain`: first as it was played, and then with mispredictions. If it finds one, `options`
/// gives it again. Otherwise the result is Ok, and `options` is unchanged.
CheckResult findRollbackFault(RecordReader& reader, const ModelFactory& game,
                              const CheckResult& plain, PlaybackOptions& options);

/// Plays a replay that holds rollbacks the other way: with them if `options` has none, and without
/// them if it has. It adds to `result` what that shows. `open` gives the replay at its start.
void explainByRollbacks(CheckResult& result, const std::function<RecordReader&()>& open,
                        const ModelFactory& game, const PlaybackOptions& options);

/// Whether the model's loads are exact, and it has them at all. One that fails in trying has.
bool canSaveAndLoad(const ModelFactory& factory, const Header& header);

/// A discarded play, compared with the true tick.
struct WrongPlay {
  /// A true command can do harm too, since the play gave it to the game ahead of its time.
  enum class Role { Wrong, Dropped, True };
  struct Entry {
    Role role = Role::Wrong;
    ShownCommand command;
  };

  Tick tick;
  Tick before;                  ///< The replay's tick that the play came before.
  std::vector<Entry> commands;  ///< The rarest come first.
};

/// A few of the last plays before `tick` was played for good, in their order: some of that very
/// tick, and those with the rarest commands. `reader` must be at its start.
std::vector<WrongPlay> wrongPlaysBefore(Tick tick, RecordReader& reader,
                                        const PlaybackOptions& options);

}  // namespace replay
