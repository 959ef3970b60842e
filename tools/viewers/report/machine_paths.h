#pragma once

#include <string>

#include "os/machine_paths.h"

namespace replay::report {

using os::withoutMachinePaths;

/// Puts `exec:COMMAND` in place of `model` in `text`, if it is a command with more than plain words
/// and relative paths. Any variable, option or address in a command may hold a secret.
std::string withoutCommand(std::string text, const std::string& model);

}  // namespace replay::report
