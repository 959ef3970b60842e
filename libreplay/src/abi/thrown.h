#pragma once

#include "replay/error.h"

namespace replay {

/// Call this in a catch block around os::callGame(). It gives the exception as an Error's problem,
/// with the stack of the throw if it brought none. It rethrows what is no C++ exception.
Problem caughtFromGame();

}  // namespace replay
