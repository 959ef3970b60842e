#pragma once

#include <memory>

#include "replay/failure.h"

namespace replay {

/// What the file of a program or a library says about its code.
class Module {
 public:
  virtual ~Module() = default;

  /// The function, file and line of each call that `address` is in, innermost first. There is at
  /// least one frame, which may be empty.
  virtual Stack framesAt(std::uint64_t address) = 0;
};

/// Null if it cannot be read.
std::unique_ptr<Module> openModule(const std::string& path);
/// What this system lacks for reading any module, with the remedy. Empty if it lacks nothing.
std::string whyNoModuleOpens();

}  // namespace replay
