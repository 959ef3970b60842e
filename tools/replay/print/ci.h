#pragma once

// Results in the forms that CI services read.

#include "cli/print/verification.h"

namespace replay::cli {

/// A workflow command of GitHub Actions, as one line, that marks the replay's file.
std::string annotationOf(const VerifyReport& report);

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
};

}  // namespace replay::cli
