#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/options/checking.h"
#include "cli/options/workers.h"
#include "cli/print/batch.h"
#include "cli/print/crash.h"
#include "cli/print/result.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/limits.h"
#include "core/text.h"
#include "ops/synctest.h"

namespace replay::cli {
namespace {

constexpr std::array<std::string_view, syncCheckNames.size()> usualCauses = {
    "a clock, an unseeded random number, an order that follows addresses, uninitialised memory, or "
    "state that start() does not reset",
    "an address, a process id, or a hash table that each process seeds anew",
    "state that save() leaves out, or that load() rebuilds differently",
    "state that load() leaves as it was, such as a cache",
    "state that a wrong command changes and load() does not restore, such as a cache, a queue or "
    "the last input"};

/// The commands that look further into a failure of a check with rollbacks.
struct NextSteps {
  std::string blame;
  std::string shrink;
};

void printWrongPlays(Console& console, const std::vector<WrongPlay>& plays) {
  constexpr std::size_t mostCommands = 2;
  constexpr std::string_view signs = "+-=";
  if (plays.empty()) return;
  console.line(
      "  Some of the last discarded plays (+ a wrong command, = a true one, - one left out):");
  for (const WrongPlay& play : plays) {
    std::string line =
        fmt::format("    before tick {}, a play of tick {}:", play.before.value, play.tick.value);
    const std::size_t shown = std::min(play.commands.size(), mostCommands);
    for (const auto& [role, command] : std::span(play.commands).first(shown)) {
      line += fmt::format("  {}{} {}", signs[static_cast<std::size_t>(role)], command.source,
                          shortened(command.json));
    }
    const std::size_t more = play.commands.size() - shown;
    console.line(more == 0 ? line : fmt::format("{}  and {} more", line, more));
  }
  console.line("  The cause may be in another. `replay minimize` finds the plays that matter.");
}

std::vector<std::string_view> namesOf(const std::vector<SyncCheck>& checks) {
  std::vector<std::string_view> names;
  names.reserve(checks.size());
  for (const SyncCheck check : checks) names.push_back(nameOf(check));
  return names;
}

void printSyncText(Console& console, const std::string& path, const SyncReport& report,
                   const NextSteps& next) {
  const CheckResult& finding = report.result;
  if (finding.isOk()) {
    console.line(fmt::format("{}: ok, {}: {}", path, counted(report.result.ticks, "tick"),
                             fmt::join(namesOf(report.passed), ", ")),
                 Tone::Good);
    if (report.loadsAfterRestart < report.loads) {
      console.line(fmt::format(
          "  Only {} of {} went into a restarted game; --restart-interval 1 restarts it for each.",
          report.loadsAfterRestart, counted(report.loads, "load")));
    }
    for (const std::string& line : formatNotes(finding)) console.line(line);
    return;
  }
  const std::string run =
      report.check ? fmt::format("the {} check", nameOf(*report.check)) : "the plain run";
  console.line(fmt::format("{}: {} {}", path, run, formatHeadline(finding)), Tone::Bad);
  for (const std::string& line : formatIfDiffering(report.versions)) console.line(line);
  for (const std::string& line : formatCrash(finding.failure)) console.line(line);
  if (!finding.fields.empty()) {
    console.line(fmt::format(
        "  {} (the plain run -> {}):", counted(finding.fields.total, "differing field"), run));
    printFields(console, finding.fields, "    ", mostFieldsShown);
  }
  if (!report.check) return;
  printWrongPlays(console, report.wrongPlays);
  if (report.check == SyncCheck::Mispredict) {
    for (const std::string& line : formatNotes(finding)) console.line(line);
  }
  if (finding.discardedTick && report.check == SyncCheck::Mispredict) {
    console.line(
        "  Netcode that repeats a player's last input would do this too. Let the game reject a "
        "command that does not fit.");
  } else {
    console.line(
        fmt::format("  Look for {}.", usualCauses.at(static_cast<std::size_t>(*report.check))));
  }
  if (next.blame.empty()) return;
  console.line("  Blame:  " + next.blame);
  console.line("  Shrink: " + next.shrink);
}

class Synctest final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments
        .add("--check", "NAME",
             "Only this one of twice, fresh, save-load, rollback and mispredict; may be repeated",
             [this](const std::string& name) { choose(name); })
        .repeats = true;
    arguments.number("--rollback", options_.rollback, 1, limits::rollbackWindow,
                     "The most ticks to roll back (default: 8)");
    arguments.number("--save-interval", options_.saveInterval, 1, INT32_MAX,
                     "Ticks from one save and load to the next (default: 1)");
    arguments.number("--restart-interval", options_.restartInterval, 1, INT32_MAX,
                     "Loads from one restart to the next (default: 1; 60 if a start takes 20 ms)");
    declareWorkerCount(arguments, check_.workers);
    check_.declareReuse(arguments);
    check_.declare(arguments, SuiteChoice::Lookup::InFoldersForModel);
  }

  Exit run(Context& context) override {
    const Batch batch =
        check_.plan(context, check_.select(context, paths_, Quarantined::OnlyIfNamed));
    if (!chosen_.empty()) options_.checks = chosen_;
    const auto print = [&](const std::string& path, const SyncReport& report) {
      const NextSteps next = nextStepsFor(context, path, report);
      const auto list = [&](Members& members) {
        members.add("file", path).include(report);
        members.addIfSet("blame", next.blame).addIfSet("shrink", next.shrink);
      };
      context.json ? context.console.json(list)
                   : printSyncText(context.console, path, report, next);
      if (!report.skipped.empty()) {
        context.console.note(
            fmt::format("{}: skipped {}, since the model cannot save and load exactly", path,
                        fmt::join(namesOf(report.skipped), ", ")));
      }
      return worse(exitFor(report.result.verdict),
                   context.noteIfIncomplete(path, report.result.complete));
    };
    BatchPrinter printer{context, batch.files.size()};
    syncTestReplays(batch, options_, printer.listener<SyncReport>(print));
    return printer.status;
  }

 private:
  [[nodiscard]] NextSteps nextStepsFor(const Context& context, const std::string& path,
                                       const SyncReport& report) const {
    if (report.check < SyncCheck::Rollback || !isFailure(report.result.verdict)) return {};
    std::vector<std::string> more = {"--mispredict"};
    if (options_.rollback != SyncOptions().rollback)
      more.insert(more.end(), {"--rollback", std::to_string(options_.rollback)});
    return {check_.commandFor(context, "blame", path, more),
            check_.commandToShrink(context, path, more)};
  }

  void choose(const std::string& name) {
    const auto* found = std::ranges::find(syncCheckNames, name);
    if (found == syncCheckNames.end()) {
      throw Error(ErrorCode::BadInput, fmt::format("there is no check \"{}\"; {}", name,
                                                   suggestName(name, syncCheckNames)));
    }
    chosen_.push_back(static_cast<SyncCheck>(found - syncCheckNames.begin()));
  }

  InputPaths paths_;
  CheckOptions check_;
  SyncOptions options_;
  std::vector<SyncCheck> chosen_;
};

}  // namespace

Subcommand synctestCommand() {
  return {
      .name = "synctest",
      .summary = "Hunt nondeterminism: run again, in a fresh process, reloaded and mispredicted",
      .examples = {"synctest game.rply", "synctest replays/ --check rollback --rollback 30"},
      .create = createAction<Synctest>};
}

}  // namespace replay::cli
