#pragma once

#include "cli/options/input.h"
#include "cli/print/verification.h"

namespace replay::cli {

struct MergedReports {
  std::vector<VerifyReport> reports;  ///< In the order of the corpus that they were cut from.
  std::size_t total = 0;              ///< More than there are reports, if a shard is missing.
};

/// Reads what `verify --json` printed. Throws Error (BadInput) for a replay that two shards
/// report, for shards of different corpora, and if there is no result at all.
MergedReports mergeReports(const std::vector<InputFile>& files);

}  // namespace replay::cli
