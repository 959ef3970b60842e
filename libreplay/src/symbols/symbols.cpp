#include "symbols/symbols.h"

#include <fmt/format.h>

#include <map>

#include "os/paths.h"
#include "symbols/module.h"

namespace replay {

struct Symbols::Modules {
  /// Null if the frame needs no module, or if that cannot be read.
  Module* of(const StackFrame& frame) {
    if (frame.module.empty() || !frame.function.empty() || !frame.file.empty()) return nullptr;
    const auto [entry, isNew] = byPath.try_emplace(frame.module);
    if (isNew) entry->second = openModule(frame.module);
    return entry->second.get();
  }

  std::map<std::string, std::unique_ptr<Module>> byPath;
};

Symbols::Symbols() : modules_(std::make_unique<Modules>()) {}
Symbols::~Symbols() = default;

Stack Symbols::resolve(const StackFrame& frame) {
  Module* module = modules_->of(frame);
  if (module == nullptr) return {frame};
  Stack frames = module->framesAt(frame.address);
  for (StackFrame& each : frames) {
    each.module = frame.module;
    each.address = frame.address;
  }
  return frames;
}

Stack Symbols::resolve(const Stack& stack) {
  Stack resolved;
  const auto add = [&](const StackFrame& frame) {
    std::ranges::move(resolve(frame), std::back_inserter(resolved));
  };
  const StackFrame* callee = nullptr;
  for (const StackFrame& frame : stack) {
    Module* module = modules_->of(frame);
    if (module != nullptr && callee != nullptr && callee->module == frame.module) {
      for (const std::uint64_t address : module->tailCallsBetween(frame.address, callee->address))
        add({.module = frame.module, .address = address});
    }
    add(frame);
    callee = &frame;
  }
  return resolved;
}

std::vector<StackFrame> Symbols::startsOfLines(const std::string& module,
                                               const LineFilter& isWanted) {
  Module* opened = modules_->of({.module = module});
  if (opened == nullptr) return {};
  std::vector<StackFrame> starts = opened->startsOfLines(isWanted);
  for (StackFrame& start : starts) start.module = module;
  return starts;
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
