#pragma once

#include "play/session.h"

namespace replay::play {

struct PlayerOptions {
  KeyTable keys;
  double speed = 1;
  bool isPaused = false;
  /// If set, the player quits at this tick, or at the end of the replay if that comes first.
  std::optional<Tick> lastTick;
};

/// Runs `session` in the terminal until the player quits, the terminal closes or `goOn` returns
/// false. The caller must still call Session::finish().
void runInTerminal(Session& session, Model& model, const PlayerOptions& options,
                   const std::function<bool()>& goOn);

}  // namespace replay::play
