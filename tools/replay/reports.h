#pragma once

// CI reads a report file whatever became of the run, so the last run's report must never stay.

#include "cli/arguments.h"
#include "os/file.h"
#include "replay/message.h"

namespace replay::cli {

/// One kind of report, such as JUnit XML.
struct ReportForm {
  /// Tells from a file's first bytes whether it is such a report.
  bool (*recognises)(std::string_view start) = nullptr;
  /// A whole report that says only what went wrong.
  std::string (*ofProblem)(const std::string& problem) = nullptr;

  /// Whether writing `path` would replace nothing but an earlier report.
  [[nodiscard]] bool mayReplace(const std::string& path) const;
};

/// The report files that a command line names.
class Reports {
 public:
  /// It reads `words` itself, because the parser stops at the first bad argument.
  Reports(const Arguments& arguments, const std::vector<std::string>& words);

  /// Puts `problem` in each file that the subcommand has not written since the last call. A file
  /// that cannot be written is left for the subcommand to complain of.
  void show(const Message& problem);
  /// A report quotes its inputs. Call this for each, between the first show() and the results.
  void keepAsPrivateAs(const std::string& input);

 private:
  struct File {
    std::string path;
    const ReportForm* form = nullptr;
    std::optional<os::FileStamp> written;
  };

  std::vector<File> files_;
};

}  // namespace replay::cli
