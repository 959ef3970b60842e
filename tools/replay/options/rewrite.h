#pragma once

#include "check/bless.h"
#include "cli/options/jobs.h"
#include "cli/options/output.h"
#include "cli/options/subjects.h"

namespace replay::cli {

/// What `bless` and `migrate` share: replays that are rewritten in place, or one to a copy.
struct RewriteOptions {
  InputPaths paths;
  SubjectOptions subjects;
  OutputOptions output;
  JobOptions jobs;
  bool dryRun = false;
  bool acceptRejections = false;
  /// Set it once this process has compared two runs of the model, which need not wait again.
  bool clockWasOutwaited = false;

  void declare(Arguments& arguments);
  /// Throws Error for options that do not go together.
  std::vector<InputFile> prepare(Context& context);
  /// Throws Error (Unsupported) for a file whose format cannot hold the result.
  [[nodiscard]] BlessOptions blessingOf(const std::string& path) const;
};

}  // namespace replay::cli
