#pragma once

#include <chrono>
#include <string>

#include "replay/verify.h"

namespace replay {

/// A shell command that judges a file, whose path it gets in place of each `{}`.
class TestCommand {
 public:
  /// Throws Error (BadInput) if there is no `{}`.
  explicit TestCommand(std::string_view text);

  /// Writes the replay in `format` to a new folder inside `folder`, and runs the command on it. The
  /// verdict is Failed if it exits with 0, which means that the replay still shows the fault.
  /// Whatever the command started ends with it.
  [[nodiscard]] CheckResult judge(RecordReader& replay, const std::string& folder,
                                  const std::string& format,
                                  std::chrono::milliseconds timeout) const;

 private:
  std::string script_;
};

}  // namespace replay
