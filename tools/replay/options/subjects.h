#pragma once

#include <map>

#include "check/subject.h"
#include "cli/options/input.h"
#include "cli/options/model.h"

namespace replay::cli {

/// The options of a subcommand that checks replays against a model. It remembers how they were
/// given, so as to print commands that do the same again.
class SubjectOptions {
 public:
  void declare(Arguments& arguments);
  void declareAgainst(Arguments& arguments, std::string_view help);

  /// Before any worker starts: finds the models, and copies inputs that can be read only once.
  /// Borrows `context`. Throws Error.
  void prepare(const Context& context, const std::vector<InputFile>& files);
  [[nodiscard]] Subject operator()(const std::string& path) const;
  /// Of which an instance can live beside one of `first`.
  [[nodiscard]] std::optional<ModelFactory> againstBeside(const ModelFactory& first) const;

  /// For a POSIX shell: `subcommand` on `path` with these options, then `more`.
  [[nodiscard]] std::string commandFor(std::string_view subcommand, const std::string& path,
                                       const std::vector<std::string>& more = {}) const;
  /// The same for a replay that one of these subcommands has written, which needs fewer.
  [[nodiscard]] std::string commandForResult(std::string_view subcommand,
                                             const std::string& path) const;

  ModelOptions model{.isolatesPlugins = false};
  InputOptions input;
  std::optional<ModelFactory> against;

 private:
  void echo(Arguments& arguments, const Option& option);
  [[nodiscard]] std::optional<ModelFactory> inFreshProcess(const ModelFactory& factory) const;

  const Context* context_ = nullptr;
  std::string againstName_;
  std::optional<ModelFactory> chosen_;  // Keeps a plug-in loaded for all the workers.
  std::map<std::string, std::shared_ptr<Input>> copies_;
  std::vector<std::vector<std::string>> given_;  // Each option, with any value.
};

}  // namespace replay::cli
