#include "os/sanitizers.h"

namespace replay::os {

// Windows has no way to load a library ahead of a program's own.
std::vector<std::pair<std::string, std::string>> sanitizerEnvironment(
    const std::string& /*library*/) {
  return {};
}

}  // namespace replay::os
