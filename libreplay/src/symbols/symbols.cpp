#include "symbols/symbols.h"

#include <fmt/format.h>

#include <map>

#include "os/paths.h"
#include "symbols/module.h"

namespace replay {

struct Symbols::Modules {
  std::map<std::string, std::unique_ptr<Module>> byPath;  // Null for one that cannot be read.
};

Symbols::Symbols() : modules_(std::make_unique<Modules>()) {}
Symbols::~Symbols() = default;

Stack Symbols::resolve(const StackFrame& frame) {
  if (frame.module.empty() || !frame.function.empty() || !frame.file.empty()) return {frame};
  const auto [entry, isNew] = modules_->byPath.try_emplace(frame.module);
  if (isNew) entry->second = openModule(frame.module);
  Stack frames = entry->second ? entry->second->framesAt(frame.address) : Stack(1);
  for (StackFrame& each : frames) {
    each.module = frame.module;
    each.address = frame.address;
  }
  return frames;
}

Stack Symbols::resolve(const Stack& stack) {
  Stack resolved;
  for (const StackFrame& frame : stack)
    std::ranges::move(resolve(frame), std::back_inserter(resolved));
  return resolved;
}

std::string whyNoLine(const StackFrame& frame) {
  if (frame.module.empty() || frame.line != 0) return "";
  if (std::string lack = whyNoModuleOpens(); !lack.empty()) return lack;
  const std::string name = os::fileNameOf(frame.module);
  if (!os::isRegularFile(frame.module))
    return fmt::format("{} is not there to be read, so there are only addresses", frame.module);
  return fmt::format(
      fmt::runtime(frame.function.empty() ? "{} is stripped, so there are only addresses; build it "
                                            "with -g, and do not strip it"
                                          : "{} has no debug information, so there are no lines; "
                                            "build it with -g"),
      name);
}

}  // namespace replay
