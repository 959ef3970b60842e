#pragma once

#include <string>

namespace replay::cli {

/// Makes this process an emulator that serves the line protocol, until its input ends.
void runEmulatorWorker(const std::string& core, const std::string& content,
                       const std::string& config);

}  // namespace replay::cli
