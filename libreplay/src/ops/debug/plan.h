#pragma once

// Chooses where a debugger is to stop. It plays under the usual time limits.

#include "edit/game_clock.h"
#include "ops/batch/batch.h"

namespace replay {

struct DebugRequest {
  TickOrTime at;      ///< By default, the tick at which the replay fails.
  std::string field;  ///< If it is set, stop where the tick writes this field.
};

struct DebugPlan {
  Tick tick;
  bool stopsAtStart = false;  ///< The game fails before its first tick, which is then `tick`.
  std::string field;
  /// False if the tick is known to leave the field as it was. It is then only watched.
  bool stopsAtWrite = false;
  std::vector<Message> notes;
  PlaybackOptions playback;
  /// The game fails in a play that was discarded before `tick`, so it stops before those plays.
  bool stopsAtRollback = false;
};

/// For the batch's first replay. Throws Error if that cannot be played, has no such tick or field,
/// or has no failing tick where one is needed.
DebugPlan planDebugging(const Batch& batch, const DebugRequest& request);

/// Plays up to and including `last`, or to the end. `afterTick` may throw. Throws Error.
void playUpTo(Simulation& simulation, Tick last, const std::function<void()>& afterTick = {});
/// Starts the game, and plays all that comes before the plan's stop. Throws Error.
void playToJustBefore(const DebugPlan& plan, Simulation& simulation);

}  // namespace replay
