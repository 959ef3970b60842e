#pragma once

#include <string>

#include "core/compare.h"

namespace replay {

/// The value at `path` as JSON, where the path is as `diff` prints it: `workers[id=17].x`,
/// `grid[3]` or `bytes[0x01a2]`. Returns nothing if the state has no such field. Throws Error
/// (BadInput) for a path that is not well formed.
std::optional<std::string> fieldAt(TypedValue state, std::string_view path);

}  // namespace replay
