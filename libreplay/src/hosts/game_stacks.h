#pragma once

// Turns the stacks that a game's process gives into the stack of a failure.

#include <functional>

#include "hosts/game_log.h"
#include "symbols/symbols.h"

namespace replay {

/// The game's own frames of `stack`, resolved.
Stack gameFramesOf(const Stack& stack, Symbols& symbols);

/// The stack of a process that has ended. It has the game's frames, or all if none is the game's.
Stack stackOfCrash(const GameLog& log, Symbols& symbols);

/// Samples a process that hangs, and gives the game's frames that all samples share. The line of
/// the innermost is that of its loop. `ask` requests a sample, or returns false if the hang is
/// over. `read` adds to `log` what has arrived.
Stack stackOfHang(GameLog& log, Symbols& symbols, const std::function<bool()>& ask,
                  const std::function<void()>& read);

}  // namespace replay
