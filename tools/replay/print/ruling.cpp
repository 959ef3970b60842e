#include "cli/print/ruling.h"

#include <fmt/format.h>

#include "cli/print/result.h"
#include "core/text.h"

namespace replay::cli {
namespace {

std::string headlineOfRuling(const RefereeReport& report) {
  const Ruling& ruling = report.ruling;
  if (ruling.isOk()) {
    return fmt::format("ok, {}, {}", counted(ruling.ticks, "tick"),
                       counted(ruling.commands, "command"));
  }
  const Message cause =
      ruling.cause.file == report.file ? ruling.cause.withoutFile() : ruling.cause;
  if (ruling.refused.empty()) return formatHeadline({ruling.verdict, cause, ruling.failingTick});
  return fmt::format("refused{}: {}", atTick(ruling.failingTick), forUser(cause));
}

}  // namespace

std::string formatValues(const std::map<std::string, std::string>& values) {
  std::string text;
  for (const auto& [path, json] : values)
    text += fmt::format("{} {} = {}", text.empty() ? ';' : ',', path, json);
  return text;
}

Exit printRuling(Context& context, const RefereeReport& report) {
  const Ruling& ruling = report.ruling;
  if (context.json) {
    context.console.json(report);
  } else {
    context.console.line(
        report.file + ": " + headlineOfRuling(report) + formatValues(ruling.values),
        ruling.isOk() ? Tone::Good : Tone::Bad);
  }
  return ruling.refused.empty() ? exitFor(ruling.verdict) : Exit::Failed;
}

}  // namespace replay::cli
