#pragma once

#include "bench/harness.h"

namespace replay::bench {

struct Usage {
  double cpuSeconds = 0;
  double peakMebibytes = 0;  ///< Of the largest of its processes.
};

/// Runs the `replay` program in the scratch folder, and throws unless it succeeds.
Usage runProgram(const Setting& setting, const std::string& arguments);

}  // namespace replay::bench
