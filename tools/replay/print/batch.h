#pragma once

#include "cli/context.h"
#include "ops/batch/batch.h"

namespace replay::cli {

/// Reports each input of a batch as it is done, shows the progress, and keeps the worst status.
struct BatchPrinter {
  Context& context;
  std::size_t total = 0;
  std::string_view noun = "replays";
  std::size_t done = 0;
  Exit status = Exit::Fine;
  /// Is told each error that is reported. May be empty.
  std::function<void(const std::string& file, const Error&)> onError;

  /// The listener borrows this object.
  template <typename Result>
  BatchListener<Result> listener(
      const std::function<Exit(const std::string& file, const Result&)>& print) {
    return {[this, print](const std::string& file, const Result& result) {
              count(print(file, result));
            },
            [this](const std::string& file, const Error& error) {
              if (onError) onError(file, error);
              count(context.fail(file, error));
            }};
  }

  void count(Exit outcome) {
    status = worse(status, outcome);
    std::fflush(stdout);
    context.console.progress(++done, total, noun);
  }
};

}  // namespace replay::cli
