#pragma once

// The debuggers that can be started on this process's standard streams.

#include "ops/debug/plan.h"
#include "trace/debug_target.h"

namespace replay {

/// It is ended with this object.
class Debugger {
 public:
  enum class State {
    Starting,
    Ready,  ///< It will stop the game, so the tick may be sent.
    Ended,
    NotFound,
    NotAttached,  ///< It has ended without ever being ready.
    MissedTick,   ///< It has ended, since the game came to its end without a stop.
  };

  virtual ~Debugger() = default;
  /// Call this several times a second. It never waits.
  virtual State poll() = 0;
};

// Both return null where the system has no such debugger, and throw Error.

/// `command` is the program and its arguments, as words for the shell.
std::unique_ptr<Debugger> startGdb(const std::string& command, const DebugTarget& target,
                                   const DebugPlan& plan);
/// Null also if `game` is not written in Python. `process` is its id here, or zero.
std::unique_ptr<Debugger> startPdb(Model& game, std::int64_t process, const DebugPlan& plan);

inline void listMembers(Members& members, const DebugPlan& plan) {
  members.add("tick", plan.tick)
      .add("stopsAtStart", plan.stopsAtStart)
      .add("field", plan.field)
      .add("stopsAtWrite", plan.stopsAtWrite);
}

}  // namespace replay
