#include "cli/print/leads.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/print/words.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

std::string fromHere(const std::string& path) {
  return os::isWithin(path, ".") ? os::relativePath(os::followLinks(path), os::followLinks("."))
                                 : path;
}

std::string formatValue(const Lead::Value& value, Lead::Kind kind) {
  const std::string name = value.name.empty() ? "a value" : shortened(value.name);
  if (value.a.empty() == value.b.empty())
    return fmt::format("{}: {} -> {}", name, shortened(value.a), shortened(value.b));
  const bool isNow = value.a.empty();
  return fmt::format("{}: {} ({})", name, shortened(isNow ? value.b : value.a),
                     kind == Lead::Kind::WrittenBy ? (isNow ? "new" : "removed")
                     : isNow                       ? "only in this build"
                                                   : "only in the other build");
}

/// The nearest callers, on one line.
std::string formatCallers(const Stack& stack) {
  constexpr std::size_t most = 3;
  std::vector<std::string> callers;
  for (StackFrame frame : std::span(stack).subspan(1, std::min(stack.size() - 1, most))) {
    frame.file = os::fileNameOf(frame.file);
    callers.push_back(formatPlace(frame));
  }
  return fmt::format("from {}{}", fmt::join(callers, ", "), stack.size() > most + 1 ? ", …" : "");
}

}  // namespace

std::string formatPlace(const StackFrame& frame) {
  std::string place = "an unknown place";
  if (!frame.file.empty()) {
    place = fromHere(frame.file) + (frame.line > 0 ? fmt::format(":{}", frame.line) : "");
  } else if (!frame.module.empty()) {
    place = fmt::format("{}+{:#x}", os::fileNameOf(frame.module), frame.address);
  }
  return frame.function.empty() ? place : place + " in " + shortened(frame.function);
}

std::vector<std::string> formatStack(const Stack& stack, std::string_view indent) {
  std::vector<std::string> lines;
  constexpr std::size_t most = 8;
  for (const StackFrame& frame : std::span(stack).first(std::min(stack.size(), most)))
    lines.emplace_back(fmt::format("{}{}", indent, formatPlace(frame)));
  if (stack.size() > most)
    lines.emplace_back(fmt::format("{}and {}", indent, counted(stack.size() - most, "more frame")));
  return lines;
}

std::vector<std::string> formatLeads(std::span<const Lead> all, std::size_t most) {
  std::vector<std::string> lines;
  const std::span leads = all.first(std::min(all.size(), most));
  const Lead::Kind kind = leads.empty() ? Lead::Kind::Stopped : leads.front().kind;
  if (kind == Lead::Kind::WrittenBy) {
    lines.emplace_back("  Written in this tick by (before -> after):");
  } else if (kind != Lead::Kind::Stopped) {
    lines.emplace_back(leads.size() > 1 ? "  Leads, the likeliest first:"
                                        : "  The likeliest lead:");
  }
  for (const Lead& lead : leads) {
    const std::string why = lead.kind == Lead::Kind::WrittenBy ? "" : ": " + lead.why;
    lines.emplace_back(fmt::format("    {}{}{}{}", formatPlace(lead.place()),
                                   lead.isChanged ? " [changed]" : "", why,
                                   lead.isGuess ? " (a guess)" : ""));
    if (!lead.source.empty()) lines.emplace_back("      | " + shortened(lead.source));
    for (const Lead::Value& value : lead.values)
      lines.emplace_back("      " + formatValue(value, lead.kind));
    if (lead.stack.size() > 1) lines.emplace_back("      " + formatCallers(lead.stack));
  }
  return lines;
}

void printLeads(Console& console, const Blame& blame, std::size_t most) {
  for (const std::string& line : formatLeads(blame.leads, most)) console.line(line);
  for (const Message& note : blame.notes) console.line("  " + forUser(note));
}

}  // namespace replay::cli
