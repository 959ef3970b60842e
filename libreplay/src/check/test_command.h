#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace replay {

/// A shell command that judges a file, whose path it gets in place of each `{}`.
class TestCommand {
 public:
  /// Throws Error (BadInput) if there is no `{}`.
  explicit TestCommand(std::string_view text);

  /// Its exit status; nothing if it had to be killed. Whatever it started ends with it.
  [[nodiscard]] std::optional<int> run(const std::string& path,
                                       std::chrono::milliseconds timeout) const;

 private:
  std::string script_;
};

}  // namespace replay
