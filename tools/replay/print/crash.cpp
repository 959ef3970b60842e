#include "cli/print/crash.h"

#include <fmt/format.h>

#include "cli/print/leads.h"
#include "symbols/symbols.h"

namespace replay::cli {

std::vector<std::string> formatCrash(const Failure& failure) {
  const Stack& stack = failure.stack;
  if (stack.empty() && failure.kind == Failure::Kind::WorkerEnded)
    return {
        "  It left no stack. A kill leaves none, nor does a stack overflow on a second thread."};
  if (stack.empty()) return {};
  std::vector<std::string> lines = {"  Stack, innermost first:"};
  std::ranges::move(formatStack(stack, "    "), std::back_inserter(lines));
  if (const std::string lack = whyNoLine(stack.front()); !lack.empty())
    lines.push_back(fmt::format("  {}.", lack));
  if (!failure.log.empty()) lines.emplace_back("  The game's last output:");
  for (const std::string& line : failure.log) lines.push_back(fmt::format("    {}", line));
  return lines;
}

Message messageWithPlace(const Error& error) {
  const Stack& stack = error.problem().failure.stack;
  const auto frame = std::ranges::find_if(stack, &StackFrame::line);
  return (frame == stack.end() ? error : error.followedBy("; it was at " + formatPlace(*frame)))
      .message();
}

}  // namespace replay::cli
