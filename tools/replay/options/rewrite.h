#pragma once

#include "cli/options/checking.h"
#include "cli/options/output.h"
#include "ops/bless.h"

namespace replay::cli {

/// What `bless` and `migrate` share: they rewrite replays in place, or write a copy of one.
struct RewriteOptions {
  InputPaths paths;
  CheckOptions check;
  OutputOptions output;
  BlessRequest request;
  /// Is told of each replay that could not be read or written. May be empty.
  std::function<void(const std::string& file, const Error&)> onError;

  void declare(Arguments& arguments);
  /// Gives each replay's result to `print`. Throws Error for options that do not go together.
  Exit run(Context& context, ReplaySelection selection,
           const std::function<Exit(const std::string& file, const Migration&)>& print);
};

}  // namespace replay::cli
