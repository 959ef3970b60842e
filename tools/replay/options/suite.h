#pragma once

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "suite/suite.h"

namespace replay::cli {

/// The replay.toml that a subcommand works with.
class SuiteOptions {
 public:
  /// The file names code to run, so only a subcommand that exists to run a suite looks for one.
  enum class Lookup {
    InFolders,
    InFoldersForModel,  ///< The subcommand tests no expectation, so it cannot pass one over.
    OnlyIfNamed,
  };

  void declare(Arguments& arguments, Lookup lookup);

  /// Null if there is none. Throws Error (BadInput) for a fault in it, and if it is a stranger's.
  const Suite* find();
  /// Those that `paths` names or, if it names none, the suite's. Throws Error if there are neither,
  /// and if a replay.toml that is not in use has rules for one of them.
  std::vector<InputFile> replays(Context& context, const InputPaths& paths,
                                 const ReadOptions& read);
  /// Gives `model` the suite's settings, where no flag has set them.
  void fillIn(ModelOptions& model, bool hasTimeoutFlag);
  /// The name of the model at `git:REV`, which is built if need be. Call it after fillIn().
  std::string modelAt(Context& context, const std::string& revision);

 private:
  [[nodiscard]] std::vector<InputFile> listedReplays() const;
  void refuseToPassOver(Console& console, const std::vector<InputFile>& files) const;
  [[nodiscard]] bool wasChosenOver(const std::string& unused, const std::string& replay) const;

  std::string path_;
  bool isLeftOut_ = false;
  Lookup lookup_ = Lookup::OnlyIfNamed;
  bool hasLooked_ = false;
  std::optional<Suite> suite_;
  std::string model_;  // As it was written, and the folder from which it is meant.
  std::string modelFolder_;
  ModelChoice choice_;
};

}  // namespace replay::cli
