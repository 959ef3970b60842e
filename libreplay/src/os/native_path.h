#pragma once

// Our paths are UTF-8, and join their parts with forward slashes, on every system.

#include <filesystem>
#include <string>

namespace replay::os {

std::filesystem::path nativePath(const std::string& path);
std::string pathText(const std::filesystem::path& path);

}  // namespace replay::os
