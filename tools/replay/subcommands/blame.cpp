#include "ops/blame.h"

#include <fmt/format.h>

#include "cli/options/checking.h"
#include "cli/options/moment.h"
#include "cli/print/leads.h"
#include "cli/print/result.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "replay/edit.h"

namespace replay::cli {
namespace {

void printBlame(Console& console, const std::string& path, const BlameResult& result) {
  constexpr std::size_t mostFields = 5;
  constexpr std::size_t mostLeads = 5;
  const CheckResult& check = result.check;
  const Blame& blame = result.blame;
  const Rollbacks rollbacks = result.rollbacks;
  if (!blame.tick) {
    console.line(fmt::format("{}: {}; there is nothing to blame", path, formatHeadline(check)));
    return;
  }
  if (check.isOk() || check.failingTick != blame.tick) {
    console.line(fmt::format("{}: {} at tick {}", path,
                             blame.field.empty() ? "the state" : blame.field, blame.tick->value));
  } else {
    console.line(fmt::format("{}: {}", path, formatHeadline(check)), Tone::Bad);
  }
  for (const std::string& line : formatIfDiffering(result.versions)) console.line(line);
  if (rollbacks != Rollbacks::None) {
    console.line(fmt::format(
        "  This build is the game with {}, and the other is the game without.",
        rollbacks == Rollbacks::AsPlayed ? "the replay's rollbacks" : "mispredictions"));
  }
  if (!blame.fields.empty()) {
    console.line(
        fmt::format("  {} ({}):", counted(blame.fields.total, "differing field"),
                    check.comparesBuilds ? "the other build -> this one" : "recorded -> now"));
    printFields(console, blame.fields, "    ", mostFields);
  }
  if (blame.leads.empty()) console.line("  No lead was found.");
  printLeads(console, blame,
             blame.leads.empty() || blame.leads.front().kind == Lead::Kind::WrittenBy
                 ? 2 * mostLeads
                 : mostLeads);
}

class BlameAction final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay that fails; - is standard input").required =
        true;
    check_.declareAgainst(arguments, "The build that it passed on, or git:REV (default: baseline)");
    arguments.text("--field", "PATH", request_.field,
                   "The field to explain (default: those that differ first)");
    declareMoment(arguments, "--at", at_,
                  "A tick or a game time (default: the first that differs)");
    check_.declareRollbacks(arguments);
    check_.declareAsRecorded(arguments);
    check_.declare(arguments, SuiteChoice::Lookup::InFoldersForModel);
  }

  Exit run(Context& context) override {
    return context.onInput(path_, [&] {
      const Batch batch = check_.planOne(context, path_);
      if (at_.isGiven()) request_.tick = at_.tickIn(*makeSeekable(batch.open(0)));
      BlameResult result = blameFirstReplay(batch, request_);
      if (result.loadLeavesState) {
        result.blame.notes.emplace_back(
            "With mispredictions, a load leaves state behind in this game. That may or may not be "
            "the cause here. To see where: " +
            check_.commandFor(context, "blame", path_, {"--mispredict"}));
      }
      context.json ? context.console.json(path_, result)
                   : printBlame(context.console, path_, result);
      return exitFor(result.check.verdict);
    });
  }

 private:
  std::string path_;
  CheckOptions check_;
  BlameRequest request_;
  TickOrTime at_;
};

}  // namespace

Subcommand blameCommand() {
  return {.name = "blame",
          .summary = "Find the lines of the game's source where a replay goes wrong",
          .examples = {"blame game.rply --model ./game.so --against git:main",
                       "blame game.rply --field 'workers[id=3].x' --at 1200"},
          .create = createAction<BlameAction>};
}

}  // namespace replay::cli
