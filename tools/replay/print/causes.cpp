#include "cli/print/causes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/print/verification.h"
#include "cli/print/words.h"
#include "core/text.h"
#include "os/paths.h"
#include "verify/stack_signature.h"

namespace replay::cli {
namespace {

/// Pads each run of digits, so that 1.10 sorts after 1.9.
std::string inNaturalOrder(std::string_view version) {
  constexpr std::string_view digits = "0123456789";
  std::string key;
  while (!version.empty()) {
    const std::size_t length = std::min(version.find_first_not_of(digits), version.size());
    key +=
        length > 0 ? fmt::format("{:0>20}", version.substr(0, length)) : std::string(1, version[0]);
    version.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return key;
}

/// Versions that begin alike tend to differ at their ends.
std::string asTitle(const std::string& version) {
  constexpr std::size_t half = 6;
  std::string text = version.empty() ? "none" : printable(version);
  if (text.size() <= 2 * half + 2) return text;
  return fmt::format("{}..{}", startOf(text, half),
                     text.substr(startOf(text, text.size() - half).size()));
}

std::string formatExample(const Cause& cause) {
  const VerifyReport& report = cause.shortest;
  const Verdict verdict = report.result.verdict;
  if (isUnplayable(verdict) || (verdict == Verdict::Unchecked && !report.recordedCrash))
    return report.file + ": " + shortened(forUser(report.result.cause.withoutFile()));
  std::string text = report.file + ", " + formatLength(report);
  if (const Stack stack = withoutErrorHelpers(cause.stack); !stack.empty() && stack[0].line > 0)
    text += fmt::format(", {}:{}", os::fileNameOf(stack[0].file), stack[0].line);
  return cause.fixes.empty() ? text : text + "; " + formatFixes(cause.fixes);
}

}  // namespace

std::vector<VersionColumn> columnsOf(std::span<const Cause> causes, std::size_t most) {
  std::map<std::string, std::size_t> totals;
  for (const Cause& cause : causes) {
    for (const auto& [version, count] : cause.byVersion) totals[version] += count;
  }
  if (totals.size() == 1 && totals.contains("")) return {};
  std::vector<std::string> versions;
  versions.reserve(totals.size());
  for (const auto& [version, count] : totals) versions.push_back(version);
  std::ranges::stable_sort(versions, std::greater(),
                           [&](const auto& each) { return totals[each]; });
  const bool hasOthers = versions.size() > most;
  if (hasOthers) versions.resize(most - 1);
  std::ranges::sort(versions, {}, inNaturalOrder);
  std::vector<VersionColumn> columns;
  VersionColumn others{"other"};
  for (const Cause& cause : causes) others.counts.push_back(cause.size);
  for (const std::string& version : versions) {
    VersionColumn& column = columns.emplace_back(VersionColumn{asTitle(version)});
    for (std::size_t row = 0; row < causes.size(); ++row) {
      const auto found = causes[row].byVersion.find(version);
      column.counts.push_back(found == causes[row].byVersion.end() ? 0 : found->second);
      others.counts[row] -= column.counts.back();
    }
  }
  if (hasOthers) columns.push_back(std::move(others));
  return columns;
}

std::string formatFixes(const std::map<Fix::Outcome, std::size_t>& fixes) {
  constexpr std::array words = {"fixed", "still failing", "failing in another way", "cannot tell"};
  std::vector<std::string> parts;
  parts.reserve(fixes.size());
  for (const auto& [outcome, count] : fixes)
    parts.push_back(fmt::format("{} {}", count, words.at(static_cast<std::size_t>(outcome))));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string formatLength(const VerifyReport& report) {
  const std::optional<Tick> tick = firstBadTickOf(report.result);
  return tick ? fmt::format("at tick {}", tick->value) : counted(report.result.ticks, "tick");
}

void printCauses(Console& console, std::span<const Cause> causes) {
  constexpr std::size_t mostColumns = 5;
  constexpr std::size_t mostCauses = 10;
  constexpr std::size_t mostExamples = 7;
  std::vector<VersionColumn> columns = columnsOf(causes, mostColumns);
  VersionColumn& all = *columns.insert(columns.begin(), {"all"});
  for (const Cause& cause : causes) all.counts.push_back(cause.size);
  const auto cells = [&](const auto& textOf) {
    std::string line;
    for (const VersionColumn& column : columns)
      line +=
          fmt::format("{:>{}}  ", textOf(column), std::max<std::size_t>(column.title.size(), 5));
    return line;
  };
  const std::string heading = cells([](const VersionColumn& column) { return column.title; });
  console.line(heading + "cause, and its shortest replay", Tone::Heading);
  std::size_t leftOut = 0;
  std::size_t replaysLeftOut = 0;
  for (std::size_t row = 0; row < causes.size(); ++row) {
    const Cause& cause = causes[row];
    if (row >= mostCauses && !cause.isFine) {
      ++leftOut;
      replaysLeftOut += cause.size;
      continue;
    }
    const std::string counts = cells([&](const VersionColumn& column) {
      return column.counts[row] == 0 ? "-" : std::to_string(column.counts[row]);
    });
    const bool isBrief = row >= mostExamples;
    const std::string fixes =
        isBrief && !cause.fixes.empty() ? "; " + formatFixes(cause.fixes) : "";
    console.line(fmt::format("{}{}{}", counts, shortened(cause.name), fixes),
                 cause.isFine ? Tone::Good : Tone::Bad);
    if (!cause.isFine && !isBrief)
      console.line(std::string(counts.size() + 2, ' ') + formatExample(cause));
  }
  if (leftOut == 0) return;
  console.line(fmt::format("and {} in {}; `replay report --causes{}` writes a page with all",
                           counted(leftOut, "more cause"), counted(replaysLeftOut, "replay"),
                           causes.front().shortest.isAsRecorded ? " --as-recorded" : ""));
}

}  // namespace replay::cli
