#pragma once

#include <functional>

#include "os/socket.h"
#include "spectate/broadcast.h"

namespace replay::spectate {

/// Returns the connection of one more spectator, if any is waiting. It must not wait.
using Admit = std::function<std::optional<os::Socket>()>;

/// Sends `broadcast` to each spectator that `admit` gives, until `goOn` returns false. A slow
/// spectator never blocks the others. Anything that spectators send is ignored.
void serve(Broadcast& broadcast, const Admit& admit, const std::function<bool()>& goOn);

}  // namespace replay::spectate
