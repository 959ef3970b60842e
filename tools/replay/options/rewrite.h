#pragma once

#include "cli/options/checking.h"
#include "cli/options/output.h"

namespace replay::cli {

/// What `bless` and `migrate` share: they rewrite replays in place, or write a copy of one.
struct RewriteOptions {
  InputPaths paths;
  CheckOptions check;
  OutputOptions output;
  bool leavesQuarantined = false;

  void declare(Arguments& arguments);
  /// Runs `task`, and gives each replay's result to `print`. Throws Error for options that do not
  /// go together.
  Exit run(Context& context, Task task,
           const std::function<Exit(const std::string& path, const Migration&)>& print);
};

}  // namespace replay::cli
