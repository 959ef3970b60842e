#pragma once

#include <string>
#include <vector>

namespace replay {

/// `*` is any text within one name, `?` one character of it, and `**` any number of folders.
bool matchesPattern(std::string_view pattern, std::string_view path);

/// The replays that `pattern` names from `folder`, sorted, each with `folder` before it. A folder
/// that it names stands for the replays below it.
std::vector<std::string> replaysMatching(const std::string& folder, std::string pattern);

}  // namespace replay
