#pragma once

#include <string>

namespace replay::cli {

/// The text of a --config file. Throws Error (BadInput) if it is empty or blank: that is most
/// likely a failed redirection, and must not pass for a config with no overrides.
std::string readConfigFile(const std::string& path);

}  // namespace replay::cli
