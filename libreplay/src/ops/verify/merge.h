#pragma once

#include "ops/verify/report.h"

namespace replay {

struct MergedReports {
  std::vector<VerifyReport> reports;  ///< In the order of the corpus that they were cut from.
  std::size_t total = 0;              ///< More than there are reports, if some are missing.
};

/// Reads files with one report on each line. A folder means the .json and .jsonl files below it.
/// Throws Error (BadInput) for a replay that two shards report, for shards of different corpora,
/// and if there is no result at all.
MergedReports mergeReports(const std::vector<std::string>& paths);

}  // namespace replay
