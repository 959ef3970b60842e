#pragma once

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/suite.h"
#include "jobs/worker_pool.h"

namespace replay::cli {

/// The options of a subcommand that runs a job on replays and a model. It remembers how they were
/// given, so that it can print commands that do the same again.
class CheckOptions {
 public:
  /// The model, the config, the suite and the input's format.
  void declare(Arguments& arguments, SuiteOptions::Lookup lookup);
  void declareReuse(Arguments& arguments);
  void declareAgainst(Arguments& arguments, std::string_view help);

  /// See SuiteOptions::replays().
  std::vector<InputFile> replays(Context& context, const InputPaths& paths);
  /// The same, less those in quarantine, unless `paths` names that very file.
  std::vector<InputFile> withoutQuarantined(Context& context, const InputPaths& paths);
  /// Fills in `job` and `workers`, and checks that the models exist. Throws Error.
  void prepare(Context& context, const std::vector<InputFile>& files);
  /// Opens one of the job's inputs in this process.
  [[nodiscard]] std::unique_ptr<RecordReader> open(const Context& context, std::size_t index) const;
  /// Runs `task` on every input, and gives each result to `print`. An error that `print` throws is
  /// reported as that input's.
  Exit forEachInput(Context& context, Task task,
                    const std::function<Exit(const std::string& path, const JobResult&)>& print);

  /// A shell command that runs `subcommand` on `path` with these options, and then `more`.
  [[nodiscard]] std::string commandFor(const Context& context, const std::string& subcommand,
                                       const std::string& path,
                                       const std::vector<std::string>& more = {}) const;
  /// A command that compares two replays, with those of these options that `diff` takes.
  [[nodiscard]] std::string commandToCompare(const Context& context, const std::string& pathA,
                                             const std::string& pathB) const;
  /// A command that verifies a replay which a search has written. That holds its config and schema.
  [[nodiscard]] std::string commandToVerifyResult(const Context& context,
                                                  const std::string& path) const;

  ModelOptions model;
  InputOptions input;
  SuiteOptions suite;
  Job job;
  Workers workers;
  /// Is told each error that forEachInput() reports.
  std::function<void(const std::string& path, const Error&)> onTrouble;

 private:
  void declareRemembered(Arguments& arguments, const Option& option);

  std::vector<std::string> paths_;
  std::vector<std::vector<std::string>> given_;  // Each option, with any value.
};

}  // namespace replay::cli
