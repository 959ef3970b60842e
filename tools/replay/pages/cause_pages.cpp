#include "cli/pages/cause_pages.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cli/print/causes.h"
#include "cli/print/quoting.h"
#include "core/failure_text.h"
#include "core/text.h"
#include "os/paths.h"
#include "report/machine_paths.h"

namespace replay::cli {
namespace {

constexpr std::string_view causePageStart = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
:root { color-scheme: light dark; }
body { max-width: 1200px; margin: 0 auto; padding: 16px; font: 14px/1.45 system-ui, sans-serif; }
h1 { font-size: 20px; }
h2 { font-size: 15px; margin-top: 24px; }
h1, td, pre { overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; }
th, td { padding: 6px 10px; border-bottom: 1px solid #8885; text-align: left; vertical-align: top; }
.count { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
pre { padding: 10px; background: #8882; white-space: pre-wrap; }
</style>
)";

std::string asHtml(std::string_view text) {
  constexpr std::size_t longest = 500;
  return escaped(startOf(report::withoutMachinePaths(text), longest),
                 {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string linkTo(const std::string& path, std::string_view text) {
  if (path.empty()) return asHtml(text);
  std::string address;
  for (const unsigned char letter : path) {
    const bool isPlain = letter < 0x80 && (std::isalnum(letter) != 0 || letter == '/' ||
                                           letter == '.' || letter == '-');
    address += isPlain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return fmt::format(R"(<a href="{}">{}</a>)", address, asHtml(text));
}

std::string wholePage(const std::string& title, const std::string& top, const std::string& body) {
  return fmt::format(
      "{0}<title>{1}</title>\n</head>\n<body>\n{2}<h1>{1}</h1>\n{3}</body>\n</html>\n",
      causePageStart, asHtml(title), top, body);
}

std::string countCell(std::size_t count) {
  return fmt::format(R"(<td class="count">{}</td>)", count == 0 ? "–" : std::to_string(count));
}

std::string stackSection(const Stack& stack) {
  constexpr std::size_t mostFrames = 30;
  if (stack.empty()) return "";
  std::string html = "<h2>Its stack, innermost first</h2>\n<pre>";
  for (const StackFrame& frame : std::span(stack).first(std::min(stack.size(), mostFrames))) {
    const std::string place =
        frame.file.empty() ? fmt::format("{}+{:#x}", os::fileNameOf(frame.module), frame.address)
                           : fmt::format("{}:{}", os::fileNameOf(frame.file), frame.line);
    html += asHtml(frame.function.empty() ? place : place + " in " + frame.function) + "\n";
  }
  return html + "</pre>\n";
}

/// The game's own words. A whole cause may quote the command that runs the game.
std::string wordsOfFailure(const VerifyReport& report) {
  if (isFailure(report.result.verdict))
    return report.result.verdict == Verdict::Timeout ? "" : describe(report.result.failure);
  return report.recordedCrash ? describe(*report.recordedCrash) : "";
}

std::string_view meaningOf(const VerifyReport& report) {
  const Verdict verdict = report.result.verdict;
  if (verdict == Verdict::Corrupt) return "These files are damaged, or are no replays.";
  if (verdict == Verdict::Incompatible) return "These could not be played. Verify one to see why.";
  if (isFailure(verdict)) return "The game fails when it plays these replays.";
  if (report.recordedCrash) {
    return report.isReproduced
               ? "Each of these records this crash, but the game plays it without failing."
               : "Each of these records this crash. They were not played.";
  }
  if (verdict == Verdict::Unchecked)
    return "These are absent, or hold too little to compare the game with.";
  return "These are cut off and record no crash, as after a broken upload or a kill.";
}

}  // namespace

std::string CausePages::headline() const {
  return counted(std::ranges::count(causes, false, &Cause::isFine), "cause") + " in " +
         counted(reports.size(), "replay");
}

std::string CausePages::table(std::span<const std::string> links) const {
  constexpr std::size_t mostColumns = 12;
  const std::vector<VersionColumn> columns = columnsOf(causes, mostColumns);
  const bool hasFixes =
      !std::ranges::all_of(causes, [](const Cause& each) { return each.fixes.empty(); });
  std::string html = R"(<table><tr><th>Cause</th><th class="count">All</th>)";
  for (const VersionColumn& column : columns)
    html += fmt::format(R"(<th class="count">{}</th>)", asHtml(column.title));
  html += fmt::format("<th>Shortest replay</th>{}</tr>\n",
                      hasFixes ? "<th>On the second build</th>" : "");
  for (std::size_t row = 0; row < causes.size(); ++row) {
    const Cause& cause = causes[row];
    html +=
        fmt::format("<tr><td>{}</td>{}", linkTo(row < links.size() ? links[row] : "", cause.name),
                    countCell(cause.size));
    for (const VersionColumn& column : columns) html += countCell(column.counts[row]);
    const std::size_t shortest = cause.positions.front();
    html += fmt::format(
        "<td>{}</td>",
        cause.isFine ? "" : asHtml(names[shortest] + ", " + formatLength(reports[shortest])));
    html += hasFixes ? fmt::format("<td>{}</td></tr>\n", formatFixes(cause.fixes)) : "</tr>\n";
  }
  html += "</table>\n";
  if (const auto count = std::ranges::count(reports, false, &VerifyReport::isAsRecorded)) {
    html += fmt::format("<p>{} had no build of their own, and went to the usual one.</p>\n",
                        counted(count, "replay"));
  }
  return wholePage(headline(), "", html);
}

std::string CausePages::pageOf(const Cause& cause, const std::string& tableLink,
                               const std::string& replayLink, const std::string& reproduce) const {
  const std::size_t shortest = cause.positions.front();
  std::string html =
      fmt::format("<p>{}. {}</p>\n", counted(cause.size, "replay"), meaningOf(cause.shortest));
  if (!cause.fixes.empty())
    html += fmt::format("<p>On the second build: {}.</p>\n", formatFixes(cause.fixes));
  html += fmt::format("<h2>The shortest replay</h2>\n<p>{}, {}</p>\n",
                      linkTo(replayLink, names[shortest]), formatLength(reports[shortest]));
  if (!reproduce.empty()) html += fmt::format("<pre>{}</pre>\n", asHtml(reproduce));
  html += stackSection(cause.stack);
  html += fmt::format(
      "<h2>All replays</h2>\n<table><tr><th>Replay</th><th>Recorded by</th><th>Played by</th>"
      R"(<th class="count">Ticks</th><th>What happened</th>{}</tr>)"
      "\n",
      cause.fixes.empty() ? "" : "<th>On the second build</th>");
  for (const std::size_t position : cause.positions) {
    const VerifyReport& report = reports[position];
    html += fmt::format("<tr><td>{}</td><td>{}</td><td>{}</td>{}<td>{}</td>",
                        asHtml(names[position]), asHtml(report.versions.recorded.value_or("–")),
                        asHtml(report.versions.model.value_or("–")), countCell(report.result.ticks),
                        asHtml(wordsOfFailure(report)));
    html += report.fix ? fmt::format("<td>{}</td></tr>\n", nameOf(report.fix->outcome)) : "</tr>\n";
  }
  return wholePage(cause.name, fmt::format("<p>{}</p>\n", linkTo(tableLink, "All causes")),
                   html + "</table>\n");
}

}  // namespace replay::cli
