#pragma once

#include <string>
#include <vector>

namespace replay::cli {

/// The words as they have to be typed into a POSIX shell, with nothing that a terminal would act
/// on.
std::string shellCommand(const std::vector<std::string>& words);

}  // namespace replay::cli
