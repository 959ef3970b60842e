#pragma once

#include "cli/arguments.h"
#include "cli/print/github.h"
#include "cli/print/junit.h"
#include "cli/print/verification.h"
#include "ops/verify/totals.h"

namespace replay::cli {

/// Prints the results of `verify` as they come, then what they add up to.
class CorpusPrinter {
 public:
  void declare(Arguments& arguments);
  /// Call this before the work, so that none is lost to a report that cannot be written. Throws
  /// Error.
  void prepare() const;

  /// A run of many replays prints no line for each, unless the user has asked for that.
  void expect(std::size_t total) { isLarge_ = total > mostListed && !listsEach_; }

  /// Prints only the verdict of a report that is still to be explained. add() must follow for it,
  /// and every later report must be announced too.
  void announce(Context& context, const VerifyReport& report);
  /// Writes the report with the announced verdicts, in case the program is killed before finish().
  void saveAnnounced() const;
  void add(Context& context, const VerifyReport& report);
  /// `total` counts the replays that were not reached too.
  void finish(Context& context, std::size_t total) const;
  /// Writes the report with the results so far, and with the error that ends the run.
  void fail(const Error& error);

  [[nodiscard]] bool makesReport() const { return !junitPath_.empty() || annotates_; }
  [[nodiscard]] bool isLarge() const { return isLarge_; }
  [[nodiscard]] Exit status() const { return status_; }
  [[nodiscard]] bool sawFailure() const;

  bool hasOtherBuild = false;  ///< The run has a baseline or --against, so neither is advised.
  bool isAsPlayed = false;     ///< The run repeats rollbacks, so no bless is advised.

 private:
  static constexpr std::size_t mostListed = 50;

  void addToLargeRun(Console& console, const VerifyReport& report, bool isNew);
  void printTable(Console& console) const;
  void printVersions(Console& console) const;
  [[nodiscard]] std::string totalsLine(std::size_t total) const;
  void printHeadline(Console& console, const VerifyReport& report);
  void flush(Console& console) const;
  void printAdvice(Console& console) const;
  void printGroups(Console& console) const;
  static void printCoverage(Console& console, const Coverage& coverage);

  std::string junitPath_;
  bool annotates_ = false;
  bool listsEach_ = false;
  bool isLarge_ = false;
  std::size_t shownInFull_ = 0;  // The failures of a large run that were printed whole.
  JUnitReport junit_;
  std::optional<JUnitReport> announced_;  // Set from the first announcement on.
  std::string lastFile_;                  // That of the last headline.
  GitHubReport github_;
  VerifyTotals totals_;
  std::set<std::string> notes_;     // Those that have been printed.
  bool mayHaveRolledBack_ = false;  // Some divergence is among the commands of several sources.
  Exit status_ = Exit::Fine;
};

}  // namespace replay::cli
