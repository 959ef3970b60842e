#pragma once

#include "replay/error.h"
#include "replay/tick.h"

namespace replay {

/// The error (OutOfRange) for a tick that a replay from `first` up to, but not including, `end`
/// does not have.
Error outsideReplay(const std::string& name, Tick tick, Tick first, Tick end);

}  // namespace replay
