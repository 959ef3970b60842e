#pragma once

#include "cli/console.h"
#include "ops/diff.h"

namespace replay::cli {

/// Shows at most `limit` differences of each sort.
void printDiff(Console& console, const std::string& fileA, const std::string& fileB,
               const DiffResult& diff, std::size_t limit);
void printMatch(Console& console, const MatchDiff& match, std::size_t limit);

}  // namespace replay::cli
