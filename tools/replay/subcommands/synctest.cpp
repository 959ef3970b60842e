#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/options/checking.h"
#include "cli/options/workers.h"
#include "cli/print/batch.h"
#include "cli/print/crash.h"
#include "cli/print/result.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "ops/synctest.h"

namespace replay::cli {
namespace {

constexpr std::array<std::string_view, syncCheckNames.size()> usualCauses = {
    "a clock, an unseeded random number, an order that follows addresses, uninitialised memory, or "
    "state that start() does not reset",
    "an address, a process id, or a hash table that each process seeds anew",
    "state that save() leaves out, or that load() rebuilds differently",
    "state that load() leaves as it was, such as a cache"};

std::vector<std::string_view> namesOf(const std::vector<SyncCheck>& checks) {
  std::vector<std::string_view> names;
  names.reserve(checks.size());
  for (const SyncCheck check : checks) names.push_back(nameOf(check));
  return names;
}

void printSyncText(Console& console, const std::string& path, const SyncReport& report) {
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
  for (const std::string& line : formatCrash(finding.failure)) console.line(line);
  if (!finding.fields.empty()) {
    console.line(fmt::format(
        "  {} (the plain run -> {}):", counted(finding.fields.total, "differing field"), run));
    printFields(console, finding.fields, "    ", mostFieldsShown);
  }
  if (!report.check) return;
  console.line(
      fmt::format("  Look for {}.", usualCauses.at(static_cast<std::size_t>(*report.check))));
}

class Synctest final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments
        .add("--check", "NAME",
             "Only this one of twice, fresh, save-load and rollback; may be repeated",
             [this](const std::string& name) { choose(name); })
        .repeats = true;
    arguments.number("--rollback", options_.rollback, 1, INT32_MAX,
                     "Ticks to roll back (default: 8)");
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
      context.json ? context.console.json(path, report)
                   : printSyncText(context.console, path, report);
      if (!report.skipped.empty()) {
        context.console.note(fmt::format("{}: skipped {}, since the model cannot save and load",
                                         path, fmt::join(namesOf(report.skipped), " and ")));
      }
      return worse(exitFor(report.result.verdict),
                   context.noteIfIncomplete(path, report.result.complete));
    };
    BatchPrinter printer{context, batch.files.size()};
    syncTestReplays(batch, options_, printer.listener<SyncReport>(print));
    return printer.status;
  }

 private:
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
  return {.name = "synctest",
          .summary = "Hunt nondeterminism: run again, in a fresh process, reloaded and rolled back",
          .examples = {"synctest game.rply", "synctest replays/ --check rollback --rollback 30"},
          .create = createAction<Synctest>};
}

}  // namespace replay::cli
