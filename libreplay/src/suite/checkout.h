#pragma once

// Names a source file as everyone with the same repository knows it.

#include <optional>
#include <string>

namespace replay {

/// The top folder of the git checkout that holds `folder`. If there is none, `folder` itself.
std::string checkoutAround(const std::string& folder);

/// The way from `top` to `path`. Nothing if that is outside it, or in the copy of another revision.
std::optional<std::string> pathInCheckout(const std::string& path, const std::string& top);

}  // namespace replay
