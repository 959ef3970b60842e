#pragma once

// The table of causes by build, which ends a large run.

#include "cli/console.h"
#include "ops/verify/causes.h"

namespace replay::cli {

/// A column of counts. Each stands for a version, or for all of those that have no column.
struct VersionColumn {
  std::string title;
  std::vector<std::size_t> counts;  ///< One for each cause.
};

/// Up to `most` columns, with the oldest version first. None if the replays have no versions.
std::vector<VersionColumn> columnsOf(std::span<const Cause> causes, std::size_t most);

/// Such as `12 fixed, 3 cannot tell`. Empty if there was no second build.
std::string formatFixes(const std::map<Fix::Outcome, std::size_t>& fixes);
/// Such as `at tick 12` or `600 ticks`: where the replay fails, or else how long it is.
std::string formatLength(const VerifyReport& report);

/// Prints the largest causes in at most 17 lines.
void printCauses(Console& console, std::span<const Cause> causes);

}  // namespace replay::cli
