#pragma once

// One replay's result from `verify`, for people.

#include "cli/print/result.h"
#include "jobs/report.h"

namespace replay::cli {

/// Whether it fails in quarantine. That does not excuse a replay that could not be checked.
bool isExcused(const VerifyReport& report);
Exit exitFor(const VerifyReport& report);
/// Whether the verdict comes from an expectation, and not from the game.
bool failsByExpectation(const VerifyReport& report);

/// Without the file's name.
std::string formatHeadline(const VerifyReport& report);
/// Indented lines on what led to a failure, and what differs.
std::vector<std::string> formatEvidence(const VerifyReport& report);
/// Indented lines on expectations, the quarantine, and what was not checked.
std::vector<std::string> formatNotes(const VerifyReport& report);
/// Indented lines with the commands to run next.
std::vector<std::string> formatNextSteps(const VerifyReport& report);
/// All of those.
std::vector<std::string> formatWhole(const VerifyReport& report);

}  // namespace replay::cli
