#include "cli/print/anonymity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.h"
#include "jobs/report.h"

namespace replay::cli {

void writeAnonymity(JsonWriter& out, const AnonymizeReport& report) {
  out.member("namesReplaced", report.people);
  writeTexts(out, "removed", report.removed);
  std::vector<std::string> paths;
  paths.reserve(report.unsettled.size());
  for (const FreeText& place : report.unsettled) paths.push_back(place.path);
  writeTexts(out, "mayHoldNames", paths);
}

void explainAnonymity(Console& console, const std::string& file, const AnonymizeReport& report) {
  if (!report.removed.empty())
    console.note(fmt::format("{}: removed {}", file, fmt::join(report.removed, "; ")));
  if (report.unsettled.empty()) return;
  for (const FreeText& place : report.unsettled) {
    std::vector<std::string> held;
    held.reserve(place.examples.size());
    for (const std::string& example : place.examples) held.push_back('"' + example + '"');
    if (place.hasBytes) held.emplace_back("bytes that cannot be read");
    console.note(fmt::format("{}: {} holds {}{}", file, place.path, fmt::join(held, ", "),
                             place.hasMore ? " and more" : ""));
  }
  console.note(fmt::format(
      "{}: it is not anonymous yet, since free text is left in {}; settle each with --keep PATH or "
      "--blank PATH, and add --force to write it again",
      file, counted(report.unsettled.size(), "place")));
}

}  // namespace replay::cli
