#pragma once

#include <set>

#include "cli/arguments.h"
#include "cli/print/github.h"
#include "cli/print/junit.h"
#include "cli/print/verification.h"

namespace replay::cli {

/// Prints the results of `verify` as they come, then what they add up to.
class CorpusPrinter {
 public:
  void declare(Arguments& arguments);
  /// Before the work, so that none is lost to a report that cannot be written. Throws Error.
  void prepare() const;

  void add(Context& context, const VerifyReport& report);
  /// `total` counts the replays that were not reached too.
  void finish(Context& context, std::size_t total) const;
  /// Writes the report with the results so far, and with the error that ends the run.
  void fail(const Error& error);

  [[nodiscard]] bool makesReport() const { return !junitPath_.empty() || annotates_; }
  [[nodiscard]] Exit status() const { return status_; }
  [[nodiscard]] bool sawFailure() const;

 private:
  struct Group {
    std::string signature;
    std::size_t size = 0;
    std::vector<std::string> examples;
    std::string reproduce;  // For the one that fails soonest.
    std::optional<Tick> soonest;
  };

  /// Returns whether it is the first of its group.
  bool addToGroup(const VerifyReport& report);
  void count(const VerifyReport& report);
  [[nodiscard]] std::string totals(std::size_t total) const;
  void printAdvice(Console& console) const;
  void printGroups(Console& console) const;
  static void printCoverage(Console& console, const Coverage& coverage);

  std::string junitPath_;
  bool annotates_ = false;
  JUnitReport junit_;
  GitHubReport github_;
  std::map<Verdict, std::size_t> verdicts_;
  std::size_t count_ = 0;
  std::size_t quarantined_ = 0;  // Those that do not pass. They are not among the verdicts.
  std::size_t passingAgain_ = 0;
  std::size_t worn_ = 0;  // Those with more rejected commands than when they were recorded.
  bool brokeExpectation_ = false;
  std::vector<Group> groups_;
  std::optional<Coverage> coverage_;
  std::set<Divergence> divergences_;
  bool lacksExactFields_ = false;
  Exit status_ = Exit::Fine;
};

}  // namespace replay::cli
