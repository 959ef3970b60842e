#pragma once

#include <string>
#include <utility>
#include <vector>

namespace replay::os {

/// A library that was built with a sanitizer needs its runtime to be there from the start of the
/// process. Returns the variables that give a new process that, or none if this one can load it.
std::vector<std::pair<std::string, std::string>> sanitizerEnvironment(const std::string& library);

}  // namespace replay::os
