#pragma once

#include "cli/print/result.h"
#include "verify/bless.h"

namespace replay::cli {

/// Such as `12 hashes changed, from tick 40 on`.
std::string summaryOf(const Changes& changes);
/// A line for each of the main markers that moved, and for fields that end otherwise.
std::vector<std::string> formatOutcomeChanges(const Changes& changes);

/// `outcome` is what was done, such as "blessed", unless it was refused.
void printBlessing(Console& console, const std::string& file, const std::string& outcome,
                   const Blessing& blessing);

/// Also says what was lost. A broken expectation is a failure, even if the replay was written.
Exit statusOf(Context& context, const std::string& file, const Blessing& blessing);

}  // namespace replay::cli
