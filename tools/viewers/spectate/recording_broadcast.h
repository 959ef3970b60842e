#pragma once

#include "spectate/broadcast.h"

namespace replay::spectate {

/// Broadcasts a .rply file that may still be growing. A flight recorder's files are joined into one
/// temporary file, so that spectators get a single replay.
Broadcast broadcastOfRecording(const std::string& path, Clock::duration delay);

}  // namespace replay::spectate
