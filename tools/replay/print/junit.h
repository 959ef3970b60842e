#pragma once

#include "jobs/report.h"

namespace replay::cli {

/// JUnit XML with a test case for each replay.
class JUnitReport {
 public:
  void add(const VerifyReport& report);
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
