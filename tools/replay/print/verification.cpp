#include "cli/print/verification.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {
namespace {

void addSuspects(const CheckResult& result, std::vector<std::string>& lines) {
  constexpr std::size_t mostShown = 5;
  if (result.suspects.empty()) return;
  lines.push_back(fmt::format(
      "  Suspects, a lead only: the likeliest of {} that the game wrote{} (before -> after):",
      counted(result.suspects.total, "field"), atTick(result.failingTick)));
  for (const FieldDifference& field :
       std::span(result.suspects.listed)
           .first(std::min(result.suspects.listed.size(), mostShown))) {
    lines.push_back(fmt::format("    {}: {} -> {}", field.labelledPath(), shortened(field.a),
                                shortened(field.b)));
  }
}

std::string rejectedShareOf(const RunSummary& summary) {
  const RejectedShare& now = summary.rejectedNow;
  const RejectedShare& was = summary.rejectedWhenRecorded;
  if (now.rejected == 0 && was.rejected == 0) return "";
  return fmt::format("{} of the commands rejected, {} when recorded", formatPercent(now.fraction()),
                     now == was ? "as" : formatPercent(was.fraction()));
}

}  // namespace

Exit exitFor(const VerifyReport& report) {
  return report.isExcused() ? Exit::Fine : exitFor(report.result.verdict);
}

std::string formatHeadline(const VerifyReport& report) {
  const CheckResult& result = report.result;
  if (result.isOk()) {
    std::string tail;
    const RunSummary summary = report.summary.value_or(RunSummary());
    if (summary.expectationsMet > 0)
      tail += fmt::format(", {} met", counted(summary.expectationsMet, "expectation"));
    if (const std::string share = rejectedShareOf(summary); !share.empty()) tail += "; " + share;
    return fmt::format("ok, {}, {} checked{}", counted(result.ticks, "tick"),
                       counted(result.hashesChecked, "hash"), tail);
  }
  const Message cause =
      result.cause.file == report.file ? result.cause.withoutFile() : result.cause;
  return formatHeadline(CheckResult{result.verdict, cause, result.failingTick});
}

std::vector<std::string> formatEvidence(const VerifyReport& report) {
  const CheckResult& result = report.result;
  std::vector<std::string> lines;
  if (!result.failingTick || report.failsByExpectation()) return lines;
  if (report.fromKeyframe) {
    lines.push_back(
        fmt::format("  It was played from the keyframe of tick {}. If it passes without "
                    "--split, run `replay synctest`.",
                    report.fromKeyframe->value));
  }
  if (result.lastAgreeingTick && result.divergence != Divergence::KeyframeOnly) {
    lines.push_back(fmt::format("  It last agrees at tick {}.", result.lastAgreeingTick->value));
  }
  if (const Tick first = result.lastAgreeingTick.value_or(never - 1) + 1;
      result.verdict == Verdict::Diverged && result.divergence == Divergence::FromRecording &&
      first < result.failingTick && result.fieldsTick.value_or(never) > result.failingTick) {
    lines.push_back(
        fmt::format("  It has no hashes in between, so it first diverges in one of ticks {} to {}. "
                    "--against git:REV, with a revision that passes, finds which.",
                    first.value, result.failingTick->value));
  }
  if (result.agreesAgainTick) {
    lines.push_back(
        fmt::format("  The hashes agree again at tick {}.", result.agreesAgainTick->value));
  }
  if (!result.channels.empty()) {
    lines.push_back(shortened(
        fmt::format("  The hash channels that differ: {}", fmt::join(result.channels, ", "))));
  }
  if (!result.commandsAround.empty()) lines.emplace_back("  Commands around it:");
  for (const ShownCommand& command : result.commandsAround) {
    lines.push_back(fmt::format("  {} {}", command.tick == result.failingTick ? '>' : ' ',
                                formatCommand(command)));
  }
  addSuspects(result, lines);
  if (!result.fieldsTick) return lines;
  lines.push_back(fmt::format(
      "  {} at {}tick {} ({}):", counted(result.fields.total, "differing field"),
      result.fieldsTick <= result.failingTick ? "" : "the keyframe of ", result.fieldsTick->value,
      result.comparesBuilds ? "--against -> --model" : "recorded -> now"));
  std::ranges::move(formatFields(result.fields, "    ", mostFieldsShown),
                    std::back_inserter(lines));
  return lines;
}

std::vector<std::string> formatNotes(const VerifyReport& report) {
  std::vector<std::string> lines = formatNotes(report.result);
  if (report.summary) {
    const RunSummary& summary = *report.summary;
    for (const auto& each : std::span(summary.broken).subspan(report.failsByExpectation() ? 1 : 0))
      lines.push_back("  Also " + each.describe());
    if (!report.result.isOk() && summary.rejectedNow != summary.rejectedWhenRecorded)
      lines.push_back(
          fmt::format("  In the ticks that were played, {}.", rejectedShareOf(summary)));
  }
  if (!report.isQuarantined()) return lines;
  lines.push_back(fmt::format("  {}: {}",
                              report.result.isOk()
                                  ? "It passes again; if that is mended, take it out of quarantine"
                                  : "It is in quarantine, so it does not fail the build",
                              report.quarantineReason));
  return lines;
}

std::vector<std::string> formatWhole(const VerifyReport& report) {
  std::vector<std::string> lines = {formatHeadline(report)};
  for (const auto& part : {formatEvidence(report), formatNotes(report), formatNextSteps(report)})
    lines.insert(lines.end(), part.begin(), part.end());
  return lines;
}

std::vector<std::string> formatNextSteps(const VerifyReport& report) {
  std::vector<std::string> lines;
  if (!report.reproduce.empty()) lines.push_back("  Reproduce: " + report.reproduce);
  if (!report.shrink.empty()) lines.push_back("  Shrink:    " + report.shrink);
  return lines;
}

}  // namespace replay::cli
