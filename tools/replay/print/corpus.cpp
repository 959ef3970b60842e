#include "cli/print/corpus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/interrupt.h"
#include "cli/print/causes.h"
#include "cli/print/remedies.h"
#include "cli/print/words.h"
#include "convert/formats.h"
#include "core/text.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

void printDetails(Console& console, const FailureGroup& group) {
  if (group.lead && !group.lead->source.empty())
    console.line("  | " + shortened(group.lead->source));
  printFields(console, group.fields, "  ", 1);
  for (const auto& [file, tick] : group.examples) console.line("  " + file + atTick(tick));
  if (group.size > group.examples.size())
    console.line(fmt::format("  and {} more", group.size - group.examples.size()));
}

}  // namespace

void CorpusPrinter::declare(Arguments& arguments) {
  Option& junit =
      arguments.text("--junit", "FILE", junitPath_, "Also write the results as JUnit XML");
  junit.isOutput = true;
  junit.report = &JUnitReport::form;
  arguments.flag("--github", annotates_, "Also print annotations for GitHub Actions");
  arguments.flag("--each", listsEach_, "Print a line for each replay, even if there are over 50");
}

void CorpusPrinter::prepare() const {
  if (junitPath_.empty()) return;
  if (junitPath_ == "-" || formatOfPath(junitPath_) != nullptr) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("--junit: the report will not go to \"{}\"; name an .xml file", junitPath_));
  }
  // A report replaces the last one with no --force, so it must replace nothing else.
  if (!JUnitReport::form.mayReplace(junitPath_)) {
    throw Error(ErrorCode::BadInput, junitPath_,
                "it exists, and is no JUnit report; give --junit another name");
  }
  if (!os::exists(junitPath_) || os::isFolder(junitPath_)) os::createAtomically(junitPath_, true);
  Interrupt::surviveClosedPipes();
}

bool CorpusPrinter::sawFailure() const {
  return std::ranges::any_of(totals_.verdicts,
                             [](const auto& entry) { return isFailure(entry.first); });
}

void CorpusPrinter::add(Context& context, const VerifyReport& report) {
  const bool isOk = report.result.isOk();
  const bool isQuarantined = report.isQuarantined();
  const bool isNew = totals_.add(report);
  status_ = worse(status_, exitFor(report));
  const std::vector<ShownCommand>& around = report.result.commandsAround;
  if (report.result.verdict == Verdict::Diverged && !around.empty() &&
      std::ranges::count(around, around.front().source, &ShownCommand::source) < std::ssize(around))
    mayHaveRolledBack_ = true;
  if (!junitPath_.empty()) junit_.add(report);
  if (annotates_) github_.add(report);
  Console& console = context.console;
  if (context.json) {
    console.json(report);
    if (isOk && isQuarantined)
      console.note(report.file + ": it is in quarantine, but passes again");
  } else if (isLarge_) {
    addToLargeRun(console, report, isNew);
  } else {
    // One change of the rules can fail a thousand replays, so only the first of a group gets
    // details.
    const bool isRepeat = !isNew && isFailure(report.result.verdict);
    std::vector<std::string> details = isNew ? formatEvidence(report) : std::vector<std::string>();
    for (const std::string& line : formatNotes(report)) {
      if (notes_.insert(line).second || !isRepeat) details.push_back(line);
    }
    if (!isRepeat) std::ranges::move(formatNextSteps(report), std::back_inserter(details));
    const bool isUnderOtherHeadline = announced_ && !details.empty() && lastFile_ != report.file;
    if (!announced_) printHeadline(console, report);
    if (isUnderOtherHeadline) {
      console.line("");
      console.line("More on " + report.file + atTick(report.result.failingTick) + ":",
                   Tone::Heading);
      lastFile_ = report.file;
    }
    for (const std::string& line : details) console.line(line);
  }
  flush(console);
}

void CorpusPrinter::addToLargeRun(Console& console, const VerifyReport& report, bool isNew) {
  // A log of CI has to explain a regression by itself. Players' reports need only the table.
  constexpr std::size_t mostInFull = 3;
  const bool isFromPlayer = report.isAsRecorded || report.recordedCrash ||
                            (report.versions.differ() && !report.usesBaseline);
  const bool isShown = report.isQuarantined() ? report.result.isOk()
                                              : isNew && isFailure(report.result.verdict) &&
                                                    !isFromPlayer && shownInFull_++ < mostInFull;
  if (!isShown) return;
  printHeadline(console, report);
  const std::vector<std::string> lines = formatWhole(report);
  for (const std::string& line : std::span(lines).subspan(1)) console.line(line);
}

void CorpusPrinter::announce(Context& context, const VerifyReport& report) {
  if (!announced_) announced_ = junit_;
  if (!junitPath_.empty()) announced_->add(report);
  if (isLarge_ && !context.json) return;
  if (!context.json) {
    printHeadline(context.console, report);
  } else if (!report.result.isOk()) {
    context.console.note(report.file + ": " + formatHeadline(report));
  }
  flush(context.console);
}

void CorpusPrinter::saveAnnounced() const {
  if (announced_ && !junitPath_.empty()) os::writeFile(junitPath_, announced_->text());
}

void CorpusPrinter::printHeadline(Console& console, const VerifyReport& report) {
  const Tone tone = report.result.isOk() ? Tone::Good : Tone::Bad;
  console.line(report.file + ": " + formatHeadline(report),
               report.isQuarantined() ? Tone::Warning : tone);
  lastFile_ = report.file;
}

void CorpusPrinter::flush(Console& console) const {
  // The report is finished even if nobody reads standard output any more.
  junitPath_.empty() ? console.flush() : void(std::fflush(stdout));
}

void CorpusPrinter::finish(Context& context, std::size_t total) const {
  if (!junitPath_.empty()) os::writeFile(junitPath_, junit_.text());
  // The runner reads both streams, and JSON has to stay alone in its own.
  if (annotates_) github_.finish(context.json ? stderr : stdout, totalsLine(total));
  if (context.json) return;
  Console& console = context.console;
  if (totals_.coverage) printCoverage(console, *totals_.coverage);
  const bool isTriage =
      totals_.isAsRecorded || totals_.versions.size() > 1 || totals_.hasUnreproduced;
  if (total != 1) total > mostListed || isTriage ? printTable(console) : printGroups(console);
  if (total != 1) printVersions(console);
  printAdvice(console);
  if (total == 1) return;
  console.line("");
  console.line(totalsLine(total), status_ == Exit::Fine ? Tone::Good : Tone::Bad);
}

void CorpusPrinter::fail(const Error& error) {
  junit_.addProblem(forUser(error.message()));
  if (!junitPath_.empty()) errorFrom([&] { os::writeFile(junitPath_, junit_.text()); });
}

void CorpusPrinter::printTable(Console& console) const {
  const std::vector<Cause> causes = totals_.causes.causes();
  if (std::ranges::all_of(causes, &Cause::isFine)) return;
  if (!lastFile_.empty()) console.line("");
  printCauses(console, causes);
  const auto largest = std::ranges::find_if(
      causes, [](const Cause& cause) { return !cause.shortest.reproduce.empty(); });
  if (largest != causes.end()) console.line("Reproduce: " + largest->shortest.reproduce);
}

void CorpusPrinter::printVersions(Console& console) const {
  if (!totals_.fallbacks.empty()) {
    std::size_t count = 0;
    std::string versions;
    for (const auto& [version, size] : totals_.fallbacks) {
      count += size;
      versions += fmt::format("{}\"{}\"", versions.empty() ? "" : ", ", version);
    }
    console.line(fmt::format("{} fell back on the usual model, since [builds] lacks {}.",
                             counted(count, "replay"), shortened(versions)),
                 Tone::Warning);
  } else if (totals_.ofOtherVersions > 0 && !totals_.isAsRecorded) {
    console.line(
        fmt::format("Another version recorded {} of those that fail. Name each version's build "
                    "under [builds] in replay.toml, and add --as-recorded.",
                    totals_.ofOtherVersions),
        Tone::Warning);
  }
}

void CorpusPrinter::printAdvice(Console& console) const {
  // To bless a player's report would only destroy it.
  const bool mayBless = !isAsPlayed && !totals_.isAsRecorded && totals_.ofOtherVersions == 0;
  if (totals_.divergences.contains(Divergence::Nondeterministic)) {
    console.line("");
    console.line("The game differs from itself; `replay synctest` looks for the cause.");
  } else if (mayBless && totals_.divergences.contains(Divergence::KeyframeOnly) &&
             !totals_.divergences.contains(Divergence::FromRecording)) {
    console.line("");
    console.line("If the change is intended, `replay bless` renews the keyframes.");
  } else if (mayBless && totals_.divergences.contains(Divergence::FromRecording)) {
    console.line("");
    if (totals_.lacksLeads && !hasOtherBuild) {
      console.line(fmt::format(
          "For the {}line of code, add --against and a build that passed, such as git:HEAD.",
          totals_.lacksExactFields ? "exact fields and the " : ""));
      console.line("With baseline = \"git:main\" in replay.toml, a failure gets that unasked.");
      if (mayHaveRolledBack_) {
        console.line(
            "In a game with rollback, `replay synctest` finds state that a load leaves behind.");
      }
    }
    if (totals_.lacksExactFields)
      console.line("A replay recorded or blessed with --history has the exact fields by itself.");
    console.line("If the change is intended, `replay bless` renews the hashes.");
  }
  if (totals_.brokeExpectation) {
    console.line("");
    console.line("No bless changes an expectation: mend the game, or edit replay.toml.");
  }
  if (totals_.worn > 0) {
    console.line("");
    console.line(
        fmt::format("In {}, more commands are rejected than when recorded. `replay rerecord` lets "
                    "AIs play theirs anew.",
                    counted(totals_.worn, "replay")));
  }
}

std::string CorpusPrinter::totalsLine(std::size_t total) const {
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : totals_.verdicts) {
    parts.insert(verdict == Verdict::Ok ? parts.begin() : parts.end(),
                 fmt::format("{} {}", count, nameOf(verdict)));
  }
  if (totals_.excused > 0) parts.push_back(fmt::format("{} in quarantine", totals_.excused));
  if (totals_.count < total) parts.push_back(fmt::format("{} not run", total - totals_.count));
  const std::string again =
      totals_.passingInQuarantine > 0
          ? fmt::format("; {} passing again in quarantine", totals_.passingInQuarantine)
          : "";
  return fmt::format("{}{}{}{}", counted(total, "replay"), parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "), again);
}

void CorpusPrinter::printGroups(Console& console) const {
  // The end of a run has to fit on one screen.
  constexpr std::size_t mostInFull = 3;
  constexpr std::size_t mostShown = 10;
  std::vector<FailureGroup> groups = totals_.groups;
  std::ranges::stable_sort(groups, std::greater(), &FailureGroup::size);
  const bool isBrief = groups.size() > mostInFull;
  if (isBrief) console.line("");
  for (const FailureGroup& group : std::span(groups).first(std::min(groups.size(), mostShown))) {
    if (!isBrief) console.line("");
    const std::string untraced =
        group.untraced > 0 ? fmt::format("; {} not traced, but with like fields", group.untraced)
                           : "";
    console.line(fmt::format("{} ({}{})", group.name, counted(group.size, "replay"), untraced),
                 Tone::Heading);
    if (!isBrief) printDetails(console, group);
    if (!group.reproduce.empty()) {
      console.line("  Reproduce: " + group.reproduce);
    } else if (isBrief) {
      console.line("  such as " + group.examples.front().file);
    }
  }
  if (groups.size() > mostShown)
    console.line(fmt::format("and {}", counted(groups.size() - mostShown, "more group")));
}

void CorpusPrinter::printCoverage(Console& console, const Coverage& coverage) {
  std::vector<std::string_view> missing;
  console.line("");
  console.line(fmt::format("{:>12}{:>12}  kind", "accepted", "rejected"), Tone::Heading);
  for (const auto& [kind, use] : coverage) {
    console.line(fmt::format("{:>12}{:>12}  {}", use.accepted, use.rejected, kind));
    if (use.accepted == 0) missing.push_back(kind);
  }
  console.line(fmt::format("{} of {} covered{}{}", coverage.size() - missing.size(),
                           counted(coverage.size(), "kind"),
                           missing.empty() ? "" : "; never accepted: ", fmt::join(missing, ", ")),
               missing.empty() ? Tone::Good : Tone::Warning);
}

}  // namespace replay::cli
