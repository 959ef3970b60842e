#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace replay {

/// The choice that `typed` most likely misspells, if one is at most `mostEdits` letters away. Case
/// does not count.
std::optional<std::string_view> nearestName(std::string_view typed,
                                            std::span<const std::string_view> choices,
                                            std::size_t mostEdits);

}  // namespace replay
