#pragma once

// Our paths are UTF-8, and join their parts with forward slashes, on every system.

#include <filesystem>
#include <string>
#include <utility>

namespace replay::os {

std::filesystem::path nativePath(const std::string& path);
std::string pathText(const std::filesystem::path& path);

/// Parts a path on Windows into its share, such as //nas/games, and the rest, which begins with a
/// slash. MinGW's std::filesystem takes a share for two folders. Any other path is all rest.
std::pair<std::string, std::string> splitAtShare(const std::string& path);

}  // namespace replay::os
