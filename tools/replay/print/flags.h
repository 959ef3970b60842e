#pragma once

#include <string>

namespace replay::cli {

/// Replaces each remedy in a message from the library with the flags that do it.
std::string withFlags(std::string message);

}  // namespace replay::cli
