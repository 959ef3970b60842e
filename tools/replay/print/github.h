#pragma once

#include <cstdio>
#include <set>

#include "ops/verify/report.h"

namespace replay::cli {

/// What a run shows on GitHub Actions: annotations, and a step summary.
class GitHubReport {
 public:
  void add(const VerifyReport& report);
  /// Prints the annotations to `stream`, and appends the summary to the file that GitHub has
  /// named, if any. `totals` is the run's last line. Throws Error (Io).
  void finish(std::FILE* stream, const std::string& totals) const;

 private:
  struct Entry {
    int rank = 0;  // The lowest get the few annotations that GitHub shows.
    std::string annotation;
    std::string summary;
  };

  std::vector<Entry> entries_;
  std::set<std::string> groups_;
};

}  // namespace replay::cli
