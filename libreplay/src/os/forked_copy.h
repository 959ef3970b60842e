#pragma once

#include <functional>

#include "os/pipe.h"

namespace replay::os {

/// Runs `work` in a copy of this process, without waiting for it. The copy has none of our files,
/// and is ended after ten seconds. `fork` is fork(), or a runtime's own wrapper of it.
///
/// Returns a pipe that brings the result of `work`. It brings nothing if there could be no copy, as
/// on Windows, or if the copy died.
Pipe startInForkedCopy(const std::function<int()>& fork, const std::function<std::string()>& work);

}  // namespace replay::os
