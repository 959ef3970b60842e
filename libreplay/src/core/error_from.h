#pragma once

#include <functional>
#include <optional>

#include "replay/error.h"

namespace replay {

/// Runs `work`, and turns what a model or the standard library throws into an Error too.
std::optional<Error> errorFrom(const std::function<void()>& work);

}  // namespace replay
