#pragma once

// The parts of the screen around the view of the game.

#include "play/pace.h"
#include "play/session.h"

namespace replay::play {

/// Draws the top row: the mode, file, speed, tick and a progress bar.
void drawStatusBar(Terminal& terminal, int width, const Session& session, const Pace& pace);
/// Draws as many of the latest commands as fit.
void drawLog(Terminal& terminal, Area area, const Session& session);
/// Draws one row with the most useful keys for the current mode.
void drawHints(Terminal& terminal, int y, const KeyTable& keys, bool isPlaying, bool hasMap);
/// Draws the list of all keys.
void drawHelp(Terminal& terminal, Area area, const KeyTable& keys, const Schema& commandSchema,
              bool hasMap);

}  // namespace replay::play
