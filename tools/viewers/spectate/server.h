#pragma once

#include <functional>

#include "os/socket.h"
#include "spectate/broadcast.h"

namespace replay::spectate {

/// Sends `broadcast` to everyone who connects, until `goOn` returns false. A slow spectator never
/// blocks the others. Anything that spectators send is ignored.
void serve(Broadcast& broadcast, os::Listener& listener, const std::function<bool()>& goOn);

}  // namespace replay::spectate
