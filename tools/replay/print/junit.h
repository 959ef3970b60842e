#pragma once

#include "cli/reports.h"
#include "ops/verify/report.h"

namespace replay::cli {

/// JUnit XML with a test case for each replay.
class JUnitReport {
 public:
  static const ReportForm form;

  void add(const VerifyReport& report);
  /// Adds an error that is the run's, and no one replay's.
  void addProblem(const std::string& problem);
  [[nodiscard]] std::string text() const;

 private:
  std::string cases_;
  std::size_t tests_ = 0;
  std::size_t failures_ = 0;
  std::size_t errors_ = 0;
  std::size_t skipped_ = 0;
  double seconds_ = 0;
};

}  // namespace replay::cli
