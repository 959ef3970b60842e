#pragma once

// One replay's result from `verify`, for people.

#include "cli/print/result.h"
#include "ops/verify/report.h"

namespace replay::cli {

Exit exitFor(const VerifyReport& report);

/// The verdict and its cause, without the file's name.
std::string formatHeadline(const VerifyReport& report);
/// Indented lines on a failure. The answer comes first: its stack, or its fields and its leads.
std::vector<std::string> formatEvidence(const VerifyReport& report);
/// Indented lines on versions, a recorded crash, expectations, the quarantine, and what was not
/// checked.
std::vector<std::string> formatNotes(const VerifyReport& report);
/// Indented lines with the commands to run next.
std::vector<std::string> formatNextSteps(const VerifyReport& report);
/// The headline, the evidence, the notes and the next steps.
std::vector<std::string> formatWhole(const VerifyReport& report);

}  // namespace replay::cli
