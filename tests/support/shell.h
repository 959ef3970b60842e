#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace replay::test {

struct Ran {
  int status = 0;
  std::string out;
  std::string err;

  [[nodiscard]] std::vector<std::string> lines() const;
};

/// Runs a bash command as a user would type it: in `folder`, with `replay` on the path. On
/// Windows, anything but one plain call of `replay` skips the rest of the test.
Ran shell(const TempFolder& folder, const std::string& command);

/// The output of a command that has to succeed; otherwise it throws, with what the command said.
std::string mustRun(const TempFolder& folder, const std::string& command);

/// The text of the value at `path`, such as "fields/0/path", in one JSON object.
std::string jsonAt(const std::string& json, const std::string& path);

}  // namespace replay::test
