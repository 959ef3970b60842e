#pragma once

#include "bench/harness.h"
#include "replay/verify.h"

namespace replay::bench {

struct Usage {
  double cpuSeconds = 0;
  double peakMebibytes = 0;  ///< Of the largest of its processes.
};

/// Runs a shell script in the scratch folder, and returns what it prints. The script finds the
/// program as $replay. Throws unless it succeeds.
std::string outputOf(const Setting& setting, const std::string& script);

/// Runs the `replay` program in the scratch folder, and throws unless it succeeds.
Usage runProgram(const Setting& setting, const std::string& arguments);

/// Throws unless the replay passes.
void mustVerify(const std::string& path, Model& model);

}  // namespace replay::bench
