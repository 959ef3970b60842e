#include <fmt/format.h>

#include <set>

#include "cli/options/budget.h"
#include "cli/options/checking.h"
#include "cli/options/workers.h"
#include "cli/print/crash.h"
#include "cli/print/minimized.h"
#include "cli/print/result.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "ops/explore.h"
#include "ops/result_members.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

class Explore final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments.text("-o,--out-dir", "FOLDER", folder_,
                   "Where failures are saved (default: failures)");
    arguments.number("--seed", request_.plan.seed, 0, UINT64_MAX, "Chooses the games (default: 0)");
    arguments.number("--games", games_, 1, INT64_MAX,
                     "How many (default: 1000; with --budget, no limit)");
    arguments.number("--ticks", request_.plan.ticks, 1, 1 << 30,
                     "The length of a new game (default: 1000)");
    arguments.list("--source", "NAME", sources_,
                   "A player of new games; may be repeated (default: p1, p2)");
    budget_.declare(arguments, "Stop after this long");
    arguments.flag("--fail-fast", failFast_, "Stop at the first failure");
    arguments.flag("--force", overwrite_, "Replace the replay of a failure that was found before");
    check_.declareAgainst(arguments, "Another build: a difference between the two is a failure");
    declareWorkerCount(arguments, check_.workers);
    check_.declare(arguments, SuiteChoice::Lookup::InFoldersForModel);
  }

  Exit run(Context& context) override {
    Batch batch = plan(context);
    const std::size_t games = request_.games =
        games_.value_or(budget_.seconds > 0 ? INT64_MAX : 1000);
    request_.onFailure = [&](std::size_t game, const Reproduction& failure) {
      save(context, game, failure);
      return !failFast_;
    };
    request_.onProgress = [&](std::size_t done) {
      context.console.progress(done, games == INT64_MAX ? done : games, "games");
    };
    const Interrupt interrupt;
    const Exploration result = explore(batch, request_);
    if (result.failures == 0 && result.commands == 0 && !Interrupt::wasAsked()) {
      throw Error(
          ErrorCode::Unsupported,
          result.games == 0
              ? "no game was finished when the time was up; raise --budget, or lower --ticks"
              : "no command was played: if the game's commands are JSON, name replays to learn "
                "from, or give it an AI");
    }
    context.json ? context.console.json(result) : summarise(context, result);
    Interrupt::passOn();
    return result.failures > 0 ? Exit::Failed : Exit::Fine;
  }

 private:
  Batch plan(Context& context) {
    if (std::set(sources_.begin(), sources_.end()).size() < sources_.size()) {
      throw Error(ErrorCode::BadInput, "--source: a name is given twice; keep one");
    }
    if (!sources_.empty()) request_.plan.sources = sources_;
    check_.workers.isTimeUp = [this] { return budget_.isSpent(); };
    std::optional<Suite> suite = check_.findSuite();
    if (paths_.namesAny() || (suite && !suite->replays().empty()))
      return check_.plan(context, check_.select(context, paths_, Quarantined::OnlyIfNamed));
    Batch batch = check_.plan(context, {std::move(suite)});
    static_cast<void>(ModelOptions{batch.job.model}.finderForNewGame(context));
    return batch;
  }

  void save(Context& context, std::size_t game, const Reproduction& failure) const {
    const CheckResult& finding = failure.search.failure;
    const auto digest = static_cast<std::uint32_t>(std::hash<std::string>()(signatureOf(finding)));
    const OutputOptions output{
        os::joinPath(folder_, fmt::format("{}-{:08x}.rply", nameOf(finding.verdict), digest)),
        {.overwrite = overwrite_}};
    const bool isKnown = !overwrite_ && os::exists(output.path);
    if (failure.replay && !isKnown) {
      os::createFolders(folder_);
      saveMinimized(context, output, failure, check_.commandToVerifyResult(context, output.path),
                    [&](Members& members) { members.add("game", game); });
    } else if (context.json) {
      context.console.json([&](Members& members) {
        members.add("game", game)
            .add("output", isKnown ? std::optional(output.path) : std::nullopt);
        members.include(finding);
      });
    } else {
      context.console.line(fmt::format("game {}: {}", game, formatHeadline(finding)), Tone::Bad);
      for (const std::string& line : formatCrash(finding.failure)) context.console.line(line);
      context.console.line(
          isKnown ? fmt::format("  {} has it already; --force replaces that.", output.path)
                  : "  Its commands alone do not repeat it: look at start(), at "
                    "the AI, and at `replay synctest`.");
    }
  }

  static void summarise(Context& context, const Exploration& result) {
    const std::size_t failures = result.failures;
    const std::string found = failures == 0
                                  ? "no failure"
                                  : fmt::format("{} in {}", counted(failures, "distinct failure"),
                                                counted(result.failingGames, "game"));
    context.console.line(
        fmt::format("{}, {}, {}: {}", counted(result.games, "game"), counted(result.ticks, "tick"),
                    counted(result.commands, "command"), found),
        failures == 0 ? Tone::Good : Tone::Bad);
    if (result.unfinishedGames > 0) {
      context.console.note(fmt::format("not counted: {} still running when the time was up",
                                       counted(result.unfinishedGames, "game")));
    }
    if (result.rejectedCommands == 0) return;
    const bool isMost = 2 * result.rejectedCommands > result.commands;
    context.console.note(fmt::format(
        "the game rejected {}% of the commands{}", 100 * result.rejectedCommands / result.commands,
        isMost ? ", so these games tested little; name replays of real play to learn from, give "
                 "the game an AI, or name its players with --source"
               : ""));
  }

  InputPaths paths_;
  CheckOptions check_;
  ExploreRequest request_;
  Budget budget_;
  std::string folder_ = "failures";
  std::optional<std::size_t> games_;
  std::vector<std::string> sources_;
  bool failFast_ = false;
  bool overwrite_ = false;
};

}  // namespace

Subcommand exploreCommand() {
  return {.name = "explore",
          .summary = "Look for failures with random games, and save each one shrunk",
          .examples = {"explore --out-dir failures", "explore replays/ --budget 600 --seed 7",
                       "explore --against 'exec:old/replay host'"},
          .create = createAction<Explore>};
}

}  // namespace replay::cli
