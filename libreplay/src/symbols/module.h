#pragma once

#include <functional>
#include <memory>

#include "replay/failure.h"

namespace replay {

using LineFilter = std::function<bool(const std::string& file, int line)>;

/// What the file of a program or a library says about its code.
class Module {
 public:
  virtual ~Module() = default;

  /// The function, file and line of each call that `address` is in, innermost first. A frame may
  /// be empty. There is none in code that only passes a call on to a lambda.
  virtual Stack framesAt(std::uint64_t address) = 0;
  /// The addresses of the tail calls that lead from the call at `caller` to the function that
  /// `callee` is in, innermost first. It is empty unless there is exactly one such way.
  virtual std::vector<std::uint64_t> tailCallsBetween(std::uint64_t caller,
                                                      std::uint64_t callee) = 0;
  /// As Symbols::startsOfLines, but with no module in the frames.
  virtual std::vector<StackFrame> startsOfLines(const LineFilter& isWanted) = 0;
};

/// Null if it cannot be read.
std::unique_ptr<Module> openModule(const std::string& path);
/// What this system lacks for reading any module, with the remedy. Empty if it lacks nothing.
std::string whyNoModuleOpens();

}  // namespace replay
