#pragma once

// One replay's result from `verify`, for people.

#include "cli/print/result.h"
#include "jobs/report.h"

namespace replay::cli {

/// Without the file's name.
std::string formatHeadline(const VerifyReport& report);
/// Indented lines on what led to a failure, and what differs.
std::vector<std::string> formatEvidence(const VerifyReport& report);
/// Indented lines with the commands to run next.
std::vector<std::string> formatNextSteps(const VerifyReport& report);

}  // namespace replay::cli
