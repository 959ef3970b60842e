#pragma once

// A game that stands just before a tick, in a process of its own, for a debugger to look at.

#include "hosts/process_monitor.h"
#include "ops/debug/debugger.h"
#include "os/debugging.h"

namespace replay {

/// The game's process, and any debugger, end with this object. All functions throw Error.
class DebugSession {
 public:
  struct Listener {
    OnNote onNote;
    /// It is given what the game prints from the tick on, in pieces.
    std::function<void(std::string_view text)> onOutput;
  };

  /// Borrows `batch`, and plays its first replay up to the plan's tick.
  DebugSession(const Batch& batch, DebugPlan plan, Listener listener);

  /// Runs pdb for a Python game, or gdb for a native one, until the user ends it. `gdb` is a shell
  /// command; if it is given, it serves for any game that the library runs. The result says how
  /// the debugger ended. It is empty if none fits the game, which has then not moved.
  std::optional<Debugger::State> runDebugger(const std::string& gdb);

  /// Lets the user attach a debugger of their own. The result is the game's process, or else the
  /// processes that it may be.
  std::vector<os::NamedProcess> admitAnyDebugger();
  /// Plays the rest of the replay with no time limit.
  void playOn();

 private:
  std::optional<DebugTarget> invite(const DebugInvitation& invitation);
  void playWhile(const std::function<bool()>& goesOn);

  const Batch& batch_;
  DebugPlan plan_;
  Listener listener_;
  std::shared_ptr<ProcessMonitor> monitor_ = std::make_shared<ProcessMonitor>();
  std::unique_ptr<RecordReader> replay_;
  std::unique_ptr<Model> game_;
  Simulation simulation_;
};

}  // namespace replay
