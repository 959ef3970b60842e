#pragma once

#include <deque>

#include "abi/protocol.h"
#include "hosts/connection.h"

namespace replay {

/// A running game that has answered `hello`.
struct GameProcess {
  /// Throws Error.
  GameProcess(const os::Launch& launch, const TimeLimit& startLimit,
              std::function<bool()> shouldStop);
  GameProcess(const GameProcess&) = delete;
  GameProcess& operator=(const GameProcess&) = delete;
  /// A game that is idle gets a moment to end by itself. Any other is killed.
  ~GameProcess();

  /// Waits out the steps that are under way, unless starting anew would be quicker. Returns whether
  /// the game is then idle.
  bool catchUp();
  /// Has an idle game load itself anew. Returns whether it did.
  bool renew();

  Connection connection;
  protocol::Greeting greeting;
  std::optional<std::string> engine;  ///< The JSON of that member of the greeting.
  bool canRenew = false;
  bool isRetired = false;  ///< It must be renewed before it plays again.
  TimeLimit renewalLimit;
  std::deque<Tick> promised;  ///< Steps that were sent, and not yet answered.
  bool hasSwitchedSchema = false;
  bool hasPlayed = false;
  bool hasFailed = false;
  std::chrono::steady_clock::duration timeToStart{};
};

/// Holds a game's process from the end of one model to the start of the next.
struct ProcessKeeper {
  std::unique_ptr<GameProcess> idle;
  bool hasStarted = false;
  std::chrono::steady_clock::duration timeToStart{};  ///< The sum over all processes.
  /// Set if the very first start took too long. Later models get it without the wait.
  std::optional<Error> startFailure;

  /// The process, once it is idle. Null if there is none that may be used.
  std::unique_ptr<GameProcess> take();
  /// Sees to it that the next model gets a game which has just been loaded.
  void retire();
  void dropUsedProcess() {
    if (idle && idle->hasPlayed) retire();
  }
};

}  // namespace replay
