#include "cli/print/corpus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/interrupt.h"
#include "cli/print/remedies.h"
#include "convert/formats.h"
#include "core/text.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::cli {

void CorpusPrinter::declare(Arguments& arguments) {
  Option& junit =
      arguments.text("--junit", "FILE", junitPath_, "Also write the results as JUnit XML");
  junit.isOutput = true;
  junit.report = &JUnitReport::form;
  arguments.flag("--github", annotates_, "Also print annotations for GitHub Actions");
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
  return std::ranges::any_of(verdicts_, [](const auto& entry) { return isFailure(entry.first); });
}

void CorpusPrinter::count(const VerifyReport& report) {
  const CheckResult& result = report.result;
  ++count_;
  if (report.kinds) {
    Coverage& coverage = coverage_ ? *coverage_ : coverage_.emplace();
    for (const auto& [kind, use] : *report.kinds) {
      coverage[kind].accepted += use.accepted;
      coverage[kind].rejected += use.rejected;
    }
  }
  if (!report.quarantineReason.empty() && result.isOk()) ++passingAgain_;
  if (isExcused(report)) {
    ++quarantined_;
    return;
  }
  ++verdicts_[result.verdict];
  status_ = worse(status_, exitFor(result.verdict));
  if (result.verdict == Verdict::Diverged) divergences_.insert(result.divergence);
  lacksExactFields_ = lacksExactFields_ || (result.verdict == Verdict::Diverged &&
                                            result.fieldsTick.value_or(never) > result.failingTick);
  if (!report.outcomes) return;
  const Outcomes& outcomes = *report.outcomes;
  brokeExpectation_ = brokeExpectation_ || !outcomes.broken.empty();
  if (result.isOk() && outcomes.rejectedNow.fraction() > outcomes.rejectedWhenRecorded.fraction())
    ++worn_;
}

void CorpusPrinter::add(Context& context, const VerifyReport& report) {
  const bool isOk = report.result.isOk();
  const bool isQuarantined = !report.quarantineReason.empty() && exitFor(report) == Exit::Fine;
  count(report);
  if (!junitPath_.empty()) junit_.add(report);
  if (annotates_) github_.add(report);
  const bool isNew = !isOk && (isQuarantined || addToGroup(report));
  Console& console = context.console;
  if (context.json) {
    JsonWriter out;
    writeReport(out, report, flagsFor);
    console.json(out);
    if (isOk && isQuarantined)
      console.note(report.file + ": it is in quarantine, but passes again");
  } else {
    const Tone tone = isQuarantined ? Tone::Warning : isOk ? Tone::Good : Tone::Bad;
    console.line(report.file + ": " + formatHeadline(report), tone);
    // One change of the rules can fail a thousand replays, so only the first of a group gets
    // details.
    for (const std::string& line : isNew ? formatEvidence(report) : std::vector<std::string>())
      console.line(line);
    for (const std::string& line : formatNotes(report)) console.line(line);
    for (const std::string& line : formatNextSteps(report)) console.line(line);
  }
  // The report is finished even if nobody reads standard output any more.
  junitPath_.empty() ? console.flush() : void(std::fflush(stdout));
}

bool CorpusPrinter::addToGroup(const VerifyReport& report) {
  constexpr std::size_t mostExamples = 5;
  const std::optional<Tick> tick = report.result.failingTick;
  const std::string signature = signatureOf(report.result);
  const auto found = std::ranges::find(groups_, signature, &Group::signature);
  Group& group = found != groups_.end() ? *found : groups_.emplace_back(Group{signature});
  if (group.examples.size() < mostExamples) group.examples.push_back(report.file + atTick(tick));
  if (++group.size == 1 || tick < group.soonest) {
    group.reproduce = report.reproduce;
    group.soonest = tick;
  }
  return group.size == 1;
}

void CorpusPrinter::finish(Context& context, std::size_t total) const {
  if (!junitPath_.empty()) writeReportFile(junitPath_, junit_.text());
  // The runner reads both streams, and JSON has to stay alone in its own.
  if (annotates_) github_.finish(context.json ? stderr : stdout, totals(total));
  if (context.json) return;
  Console& console = context.console;
  if (coverage_) printCoverage(console, *coverage_);
  if (total != 1) printGroups(console);
  printAdvice(console);
  if (total == 1) return;
  console.line("");
  console.line(totals(total), status_ == Exit::Fine ? Tone::Good : Tone::Bad);
}

void CorpusPrinter::fail(const Error& error) {
  junit_.addProblem(forUser(error.message()));
  if (!junitPath_.empty()) errorFrom([&] { writeReportFile(junitPath_, junit_.text()); });
}

void CorpusPrinter::printAdvice(Console& console) const {
  if (divergences_.contains(Divergence::Nondeterministic)) {
    console.line("");
    console.line("The game differs from itself; `replay synctest` looks for the cause.");
  } else if (divergences_.contains(Divergence::KeyframeOnly) &&
             !divergences_.contains(Divergence::FromRecording)) {
    console.line("");
    console.line("If the change is intended, `replay bless` renews the keyframes.");
  } else if (divergences_.contains(Divergence::FromRecording)) {
    console.line("");
    if (lacksExactFields_) {
      console.line(
          "For the fields at the very tick, add --against and the build that passed, such as "
          "git:HEAD.");
      console.line(
          "Replays that were recorded or blessed with --history give them with no other build.");
    }
    console.line("If the change is intended, `replay bless` renews the hashes.");
  }
  if (brokeExpectation_) {
    console.line("");
    console.line("No bless changes an expectation: mend the game, or edit replay.toml.");
  }
  if (worn_ > 0) {
    console.line("");
    console.line(
        fmt::format("In {}, more commands are rejected than when recorded. `replay rerecord` lets "
                    "AIs play theirs anew.",
                    counted(worn_, "replay")));
  }
}

std::string CorpusPrinter::totals(std::size_t total) const {
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : verdicts_) {
    parts.insert(verdict == Verdict::Ok ? parts.begin() : parts.end(),
                 fmt::format("{} {}", count, nameOf(verdict)));
  }
  if (quarantined_ > 0) parts.push_back(fmt::format("{} in quarantine", quarantined_));
  if (count_ < total) parts.push_back(fmt::format("{} not run", total - count_));
  const std::string again =
      passingAgain_ > 0 ? fmt::format("; {} passing again in quarantine", passingAgain_) : "";
  return fmt::format("{}{}{}{}", counted(total, "replay"), parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "), again);
}

void CorpusPrinter::printGroups(Console& console) const {
  std::vector<Group> largestFirst = groups_;
  std::ranges::stable_sort(largestFirst, std::greater(), &Group::size);
  for (const Group& group : largestFirst) {
    console.line("");
    console.line(fmt::format("{} ({})", group.signature, counted(group.size, "replay")),
                 Tone::Heading);
    for (const std::string& example : group.examples) console.line("  " + example);
    if (group.size > group.examples.size()) {
      console.line(fmt::format("  and {} more", group.size - group.examples.size()));
    }
    if (!group.reproduce.empty()) console.line("  Reproduce: " + group.reproduce);
  }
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
