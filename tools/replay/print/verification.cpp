#include "cli/print/verification.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/print/crash.h"
#include "cli/print/leads.h"
#include "cli/print/ruling.h"
#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {
namespace {

using Lines = std::vector<std::string>;

void append(Lines& lines, Lines more) { std::ranges::move(more, std::back_inserter(lines)); }

Lines formatDifferingFields(const VerifyReport& report) {
  const CheckResult& result = report.result;
  if (!result.fieldsTick) return {};
  const bool isExact = result.fieldsTick <= result.failingTick;
  Lines lines = {
      fmt::format("  {} at {}tick {} ({}):", counted(result.fields.total, "differing field"),
                  isExact ? "" : "the keyframe of ", result.fieldsTick->value,
                  !result.comparesBuilds                         ? "recorded -> now"
                  : result.divergence == Divergence::ByRollbacks ? "without rollbacks -> with"
                                                                 : "--against -> --model")};
  // Many are worth the room only where they are the whole answer.
  const bool areAnswer = isExact && report.leads.empty();
  append(lines, formatFields(result.fields, "    ", mostFieldsShown / (areAnswer ? 2 : 4)));
  return lines;
}

Lines formatSuspects(const CheckResult& result) {
  constexpr std::size_t mostShown = 3;
  const std::span all(result.suspects.listed);
  if (all.empty()) return {};
  std::vector<std::string_view> paths;
  for (const FieldDifference& field : all.first(std::min(all.size(), mostShown)))
    paths.push_back(field.path);
  const std::size_t more = result.suspects.total - paths.size();
  return {fmt::format("  Suspects, only a guess: in that tick the game wrote {}{}.",
                      fmt::join(paths, ", "), more > 0 ? fmt::format(" and {} more", more) : "")};
}

/// What is known of the ticks around the failure.
Lines formatExtent(const VerifyReport& report) {
  const CheckResult& result = report.result;
  Lines lines;
  if (report.fromKeyframe) {
    lines.push_back(
        fmt::format("  It was played from the keyframe of tick {}. If it passes without "
                    "--split, run `replay synctest`.",
                    report.fromKeyframe->value));
  }
  if (const Tick first = result.lastAgreeingTick.value_or(never - 1) + 1;
      result.verdict == Verdict::Diverged && result.divergence == Divergence::FromRecording &&
      first < result.failingTick && result.fieldsTick.value_or(never) > result.failingTick) {
    lines.push_back(
        fmt::format("  Not every tick has a hash, so it first diverges in one of ticks {} to {}. "
                    "--against git:REV, with a revision that passes, finds which.",
                    first.value, result.failingTick->value));
  } else if (first < firstBadTickOf(result) && result.divergence != Divergence::KeyframeOnly &&
             !hasExactFields(result)) {
    lines.push_back(fmt::format("  It last agrees at tick {}.", first.value - 1));
  }
  if (result.agreesAgainTick) {
    lines.push_back(
        fmt::format("  The hashes agree again at tick {}.", result.agreesAgainTick->value));
  }
  if (!result.channels.empty()) {
    lines.push_back(shortened(
        fmt::format("  The hash channels that differ: {}", fmt::join(result.channels, ", "))));
  }
  return lines;
}

/// The last few up to the failure. Later ones cannot have caused it.
Lines formatLastCommands(const CheckResult& result) {
  constexpr std::ptrdiff_t mostShown = 3;
  const std::optional<Tick> tick = firstBadTickOf(result);
  const auto& all = result.commandsAround;
  const auto end = std::ranges::find_if(all, [&](const auto& each) { return each.tick > tick; });
  const auto begin = end - std::min(end - all.begin(), mostShown);
  if (begin == end) return {};
  const bool isCut = begin != all.begin() && std::prev(begin)->tick == tick;
  Lines lines = {isCut ? "  The last commands, of more in that tick:" : "  The last commands:"};
  for (const ShownCommand& command : std::span(begin, end))
    lines.push_back(
        fmt::format("  {} {}", command.tick == tick ? '>' : ' ', formatCommand(command)));
  return lines;
}

std::string rejectedShareOf(const RunSummary& summary) {
  const RejectedShare& now = summary.rejectedNow;
  const RejectedShare& was = summary.rejectedWhenRecorded;
  if (now.rejected == 0 && was.rejected == 0) return "";
  return fmt::format("{} of the commands rejected, {} when recorded", formatPercent(now.fraction()),
                     now == was ? "as" : formatPercent(was.fraction()));
}

Lines formatOrigin(const VerifyReport& report) {
  Lines lines;
  if (!report.result.isOk()) lines = formatIfDiffering(report.versions);
  if (report.isAsRecorded == false) {
    lines.push_back(
        fmt::format("  [builds] has no version \"{}\", so it fell back on the usual model.",
                    shortened(report.versions.recorded.value_or(""))));
  } else if (!lines.empty() && !report.isAsRecorded) {
    lines.back() += " --as-recorded plays it on its own build.";
  }
  if (const auto& crash = report.recordedCrash; crash && report.isReproduced != true) {
    lines.push_back(fmt::format("  Its recording ended in a crash{}{}: {}", atTick(crash->tick),
                                report.isReproduced ? ", which this run did not reproduce" : "",
                                shortened(describe(*crash))));
  }
  if (const std::optional<Fix>& fix = report.fix) {
    lines.push_back(fmt::format("  With --against: {}; {}.", nameOf(fix->outcome),
                                shortened(forUser(fix->why))));
  }
  return lines;
}

}  // namespace

Exit exitFor(const VerifyReport& report) {
  return report.isExcused() ? Exit::Fine : exitFor(report.result.verdict);
}

std::string formatHeadline(const VerifyReport& report) {
  const CheckResult& result = report.result;
  const std::string values = report.values ? formatValues(*report.values) : "";
  if (result.isOk()) {
    std::string tail;
    const RunSummary summary = report.summary.value_or(RunSummary());
    if (summary.expectationsMet > 0)
      tail += fmt::format(", {} met", counted(summary.expectationsMet, "expectation"));
    if (const std::string share = rejectedShareOf(summary); !share.empty()) tail += "; " + share;
    if (report.versions.differ()) tail += "; " + describeVersions(report.versions);
    return fmt::format("ok, {}, {} checked{}", counted(result.ticks, "tick"),
                       counted(result.hashesChecked, "hash"), tail + values);
  }
  const Message cause =
      result.cause.file == report.file ? result.cause.withoutFile() : result.cause;
  return formatHeadline(CheckResult{result.verdict, cause, result.failingTick}) + values;
}

std::vector<std::string> formatEvidence(const VerifyReport& report) {
  constexpr std::size_t mostLeads = 3;
  const CheckResult& result = report.result;
  Lines lines = formatCrash(result.failure);
  if (result.failingTick && !report.failsByExpectation()) {
    append(lines, formatDifferingFields(report));
    append(lines, formatLeads(report.leads, mostLeads));
    if (!report.resembles.empty()) {
      lines.push_back(fmt::format("  It was not traced. Its first fields are like those of {}.",
                                  report.resembles));
    }
    append(lines, formatExtent(report));
    append(lines, formatSuspects(result));
    append(lines, formatLastCommands(result));
  }
  if (const auto& summary = report.summary;
      !result.isOk() && summary && summary->rejectedNow != summary->rejectedWhenRecorded)
    lines.push_back(fmt::format("  In the ticks that were played, {}.", rejectedShareOf(*summary)));
  return lines;
}

std::vector<std::string> formatNotes(const VerifyReport& report) {
  std::vector<std::string> lines = formatOrigin(report);
  if (const auto& [recorded, model] = report.engines; !model.empty() && !report.usesBaseline) {
    lines.push_back(
        fmt::format("  It was recorded in {}, and played in {}. Engines round the functions of "
                    "Math differently.",
                    shortened(recorded), shortened(model)));
  }
  append(lines, formatNotes(report.result));
  if (report.summary) {
    const RunSummary& summary = *report.summary;
    for (const auto& each : std::span(summary.broken).subspan(report.failsByExpectation() ? 1 : 0))
      lines.push_back("  Also " + each.describe());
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
    append(lines, part);
  return lines;
}

std::vector<std::string> formatNextSteps(const VerifyReport& report) {
  std::vector<std::string> lines;
  if (!report.reproduce.empty()) lines.push_back("  Reproduce: " + report.reproduce);
  if (!report.blame.empty()) lines.push_back("  Blame:     " + report.blame);
  if (!report.debug.empty()) lines.push_back("  Debug:     " + report.debug);
  if (!report.shrink.empty()) lines.push_back("  Shrink:    " + report.shrink);
  return lines;
}

}  // namespace replay::cli
