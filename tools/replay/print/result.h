#pragma once

// The parts of a check's result that every subcommand prints alike.

#include "cli/context.h"
#include "verify/versions.h"

namespace replay::cli {

constexpr std::size_t mostFieldsShown = 20;

Exit exitFor(Verdict verdict);

/// Such as `diverged at tick 12: the hash was…`.
std::string formatHeadline(const CheckResult& result);
/// Indented lines on what the check left out, or saw without failing.
std::vector<std::string> formatNotes(const CheckResult& result);
/// Such as `recorded by version 1.0, and played by 1.2`.
std::string describeVersions(const Versions& versions);
/// An indented line that says so if they differ, and else none.
std::vector<std::string> formatIfDiffering(const Versions& versions);

}  // namespace replay::cli
