#pragma once

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "ops/batch/batch.h"

namespace replay::cli {

/// The options of a subcommand that plays replays in workers. It remembers how they were given, so
/// that it can print commands that do the same again.
class CheckOptions {
 public:
  /// The model, the config, the suite and the input's format.
  void declare(Arguments& arguments, SuiteChoice::Lookup lookup);
  void declareReuse(Arguments& arguments);
  void declareAgainst(Arguments& arguments, std::string_view help);
  void declareAsPlayed(Arguments& arguments, std::string_view help);
  void declareAsRecorded(Arguments& arguments);
  /// --as-played, --mispredict and --rollback, for a subcommand that looks into a failure.
  void declareRollbacks(Arguments& arguments);

  /// These three throw Error. See findSuite(), selectReplays() and Batch.
  [[nodiscard]] std::optional<Suite> findSuite() const;
  [[nodiscard]] ReplaySelection select(Context& context, const InputPaths& paths,
                                       Quarantined quarantined) const;
  [[nodiscard]] Batch plan(Context& context, ReplaySelection selection) const;
  [[nodiscard]] Batch planOne(Context& context, const std::string& path) const;
  /// The same options without --against.
  [[nodiscard]] CheckOptions withoutOtherBuild() const;

  /// A shell command that runs `subcommand` on `path` with these options, and then `more`.
  [[nodiscard]] std::string commandFor(const Context& context, const std::string& subcommand,
                                       const std::string& path,
                                       const std::vector<std::string>& more = {}) const;
  /// A command that compares replays, with these options.
  [[nodiscard]] std::string commandToCompare(const Context& context,
                                             const std::vector<std::string>& paths) const;
  /// A command that starts a debugger on the tested build, just before `tick` if it is known.
  [[nodiscard]] std::string commandToDebug(const Context& context, const std::string& path,
                                           std::optional<Tick> tick) const;
  /// A command that minimizes `path` into the current folder.
  [[nodiscard]] std::string commandToShrink(const Context& context, const std::string& path,
                                            std::vector<std::string> more = {}) const;
  /// A command that verifies a replay which a search has written. That holds its config and schema,
  /// and any rollbacks.
  [[nodiscard]] std::string commandToVerifyResult(const Context& context, const std::string& path,
                                                  bool hasRollbacks = false) const;

  ModelOptions model;
  InputOptions input;
  std::string otherBuild;
  Workers workers;
  bool isAsRecorded = false;

 private:
  void declareRemembered(Arguments& arguments, const Option& option);
  void chooseRollbacks(Rollbacks rollbacks);
  /// `words`, and then the options that were given, but those that are `leftOut`.
  [[nodiscard]] std::vector<std::string> withOptions(
      std::vector<std::string> words, const std::set<std::string_view>& leftOut = {}) const;

  SuiteChoice suite_;
  bool reusesProcess_ = false;
  std::vector<std::vector<std::string>> given_;  // Each option, with any value.
};

}  // namespace replay::cli
