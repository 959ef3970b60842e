#pragma once

#include "play/session.h"

namespace replay::play {

struct PlayerOptions {
  KeyTable keys;
  double speed = 1;
  bool isPaused = false;
  /// Quits on reaching it, or the end of a shorter replay.
  std::optional<Tick> lastTick;
};

/// Runs `session` in the terminal until the player quits, the terminal closes or `goOn` says no.
/// The session is not finished.
void runInTerminal(Session& session, Model& model, const PlayerOptions& options,
                   const std::function<bool()>& goOn);

}  // namespace replay::play
