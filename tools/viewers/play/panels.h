#pragma once

// What surrounds a view on the screen.

#include "play/pace.h"
#include "play/session.h"

namespace replay::play {

/// One row: what is going on, and where in the replay.
void drawTransport(Terminal& terminal, int width, const Session& session, const Pace& pace);
/// The latest commands.
void drawLog(Terminal& terminal, Area area, const Session& session);
/// One row, of the keys that matter most now.
void drawHints(Terminal& terminal, int y, const KeyTable& keys, bool isPlaying, bool hasMap);
void drawHelp(Terminal& terminal, Area area, const KeyTable& keys, const Schema& commandSchema,
              bool hasMap);

}  // namespace replay::play
