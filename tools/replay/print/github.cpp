#include "cli/print/github.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/print/leads.h"
#include "cli/print/quoting.h"
#include "cli/print/verification.h"
#include "cli/print/words.h"
#include "core/text.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "suite/checkout.h"
#include "symbols/symbols.h"
#include "verify/stack_signature.h"

namespace replay::cli {
namespace {

constexpr std::size_t mostAnnotations = 10;
/// GitHub drops a step's whole summary if it is over 1 MiB.
constexpr std::size_t mostSummaryBytes = 500'000;

std::string forProperty(std::string_view text) {
  return escaped(text, {{"%", "%25"}, {":", "%3A"}, {",", "%2C"}});
}

/// GitHub finds a file from the repository's root, wherever the step runs.
std::string pathInRepository(const std::string& path) {
  const std::string root = os::environmentVariable("GITHUB_WORKSPACE").value_or("");
  if (root.empty() || !os::isRegularFile(path) || !os::isWithin(path, root)) return path;
  return os::relativePath(os::followLinks(path), os::followLinks(root));
}

/// The best lead or the innermost frame of the game that is in the repository, with its path there.
std::optional<StackFrame> lineToAnnotate(const VerifyReport& report) {
  // An annotation would accuse a line that may have nothing to do with the failure.
  if (!report.leads.empty() && report.leads.front().isGuess) return std::nullopt;
  const Stack stack = report.leads.empty() ? withoutErrorHelpers(report.result.failure.stack)
                                           : report.leads.front().stack;
  for (StackFrame frame : stack) {
    if (frame.line <= 0 || !isGameCode(frame)) continue;
    const std::string root = os::environmentVariable("GITHUB_WORKSPACE").value_or("");
    frame.file = pathInCheckout(frame.file, root.empty() ? checkoutAround(".") : root).value_or("");
    if (!frame.file.empty()) return frame;
  }
  return std::nullopt;
}

std::string annotationOf(const VerifyReport& report, std::string_view level) {
  const std::optional<StackFrame> place = lineToAnnotate(report);
  std::vector<std::string> lines = formatWhole(report);
  if (place) lines.front().insert(0, report.file + ": ");
  std::string message;
  for (const std::string& line : lines)
    message += (message.empty() ? "" : "%0A") + escaped(line, {{"%", "%25"}});
  return fmt::format("::{} file={}{},title={}::{}\n", level,
                     forProperty(place ? place->file : pathInRepository(report.file)),
                     place ? fmt::format(",line={}", place->line) : "",
                     forProperty(groupOf(report)), message);
}

std::string summaryOfPlace(const VerifyReport& report) {
  if (!report.leads.empty()) {
    const Lead& lead = report.leads.front();
    return fmt::format("  - Lead{}: {}, {}{}\n", lead.isGuess ? ", only a guess" : "",
                       codeSpan(formatPlace(lead.place())), codeSpan(lead.why),
                       lead.source.empty() ? "" : ": " + codeSpan(shortened(lead.source)));
  }
  const Stack& stack = report.result.failure.stack;
  const auto frame = std::ranges::find_if(stack, isGameCode);
  return frame == stack.end() ? "" : fmt::format("  - At {}\n", codeSpan(formatPlace(*frame)));
}

}  // namespace

void GitHubReport::add(const VerifyReport& report) {
  const bool isQuarantined = report.isQuarantined();
  if (report.result.isOk() && !isQuarantined) return;
  const bool isError = !isQuarantined && report.result.verdict != Verdict::Incomplete;
  const bool isFirstOfGroup = isError && groups_.insert(groupOf(report)).second;
  const std::string_view level = isError ? "error" : report.result.isOk() ? "notice" : "warning";
  std::string summary =
      fmt::format("- {}: {}\n", codeSpan(report.file), codeSpan(shortened(formatHeadline(report))));
  summary += summaryOfPlace(report);
  if (isQuarantined) {
    summary +=
        fmt::format("  - {}: {}\n",
                    report.result.isOk() ? "Passes again, but is in quarantine" : "In quarantine",
                    codeSpan(report.quarantineReason));
  }
  if (isFirstOfGroup && !report.reproduce.empty())
    summary += fmt::format("  - Reproduce: {}\n", codeSpan(report.reproduce));
  entries_.push_back({isFirstOfGroup ? 0 : isError ? 1 : 2, annotationOf(report, level), summary});
}

void GitHubReport::finish(std::FILE* stream, const std::string& totals) const {
  std::vector<Entry> ranked = entries_;
  std::ranges::stable_sort(ranked, {}, &Entry::rank);
  std::string summary = fmt::format("### {}\n\n", totals);
  std::size_t listed = 0;
  for (; listed < ranked.size() && summary.size() < mostSummaryBytes; ++listed) {
    if (listed < mostAnnotations) std::fputs(ranked[listed].annotation.c_str(), stream);
    summary += ranked[listed].summary;
  }
  if (listed < ranked.size())
    summary += fmt::format("- and {} more, which the log has\n", ranked.size() - listed);
  const std::string path = os::environmentVariable("GITHUB_STEP_SUMMARY").value_or("");
  if (ranked.size() > mostAnnotations) {
    fmt::print(stream, "GitHub shows ten annotations; the {} has the other {}.\n",
               path.empty() ? "log" : "step summary", ranked.size() - mostAnnotations);
  }
  if (!path.empty()) os::appendToFile(path, summary + "\n");
}

}  // namespace replay::cli
