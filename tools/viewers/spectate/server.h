#pragma once

#include <functional>

#include "os/socket.h"
#include "spectate/broadcast.h"

namespace replay::spectate {

/// Sends `broadcast` to all who connect, each at their own pace, for as long as `goOn` says. It
/// never waits for a spectator, and reads nothing that they send.
void serve(Broadcast& broadcast, os::Listener& listener, const std::function<bool()>& goOn);

}  // namespace replay::spectate
