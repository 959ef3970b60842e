#include "check/explore.h"

#include <fmt/format.h>

#include <set>

#include "cli/options/budget.h"
#include "cli/options/jobs.h"
#include "cli/options/subjects.h"
#include "cli/print/finding.h"
#include "cli/print/minimized.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

class Explore final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments.text("-o,--out-dir", "FOLDER", folder_,
                   "Where failures are saved (default: failures)");
    arguments.number("--seed", options_.seed, 0, UINT64_MAX, "Chooses the games (default: 0)");
    arguments.number("--games", games_, 1, INT64_MAX,
                     "How many (default: 1000; with --budget, no limit)");
    arguments.number("--ticks", options_.plan.ticks, 1, 1 << 30,
                     "The length of a new game (default: 1000)");
    arguments.list("--source", "NAME", sources_,
                   "A player of new games; may be repeated (default: p1, p2)");
    budget_.declare(arguments, "Stop after this long");
    arguments.flag("--fail-fast", failFast_, "Stop at the first failure");
    arguments.flag("--force", overwrite_, "Replace the replay of a failure that was found before");
    subjects_.declareAgainst(arguments, "Another build: a difference between the two is a failure");
    jobs_.declare(arguments);
    subjects_.declare(arguments);
  }

  Exit run(Context& context) override {
    plan(context);
    const Interrupt interrupt;
    std::size_t failures = 0;
    const Exploration result = explore(options_, [&](std::size_t game, Minimized& failure) {
      ++failures;
      save(context, game, failure);
      return !failFast_;
    });
    if (failures == 0 && result.commands == 0 && !Interrupt::wasAsked()) {
      throw Error(
          ErrorCode::Unsupported,
          "no command was played: if the first game was still running when --budget ran out, "
          "lower --timeout; if its commands are JSON, name replays to learn from, or give it an "
          "AI");
    }
    summarise(context, result, failures);
    Interrupt::passOn();
    return failures > 0 ? Exit::Failed : Exit::Fine;
  }

 private:
  void plan(Context& context) {
    const bool hasCorpus = !paths_.paths.empty() || !paths_.listFile.empty();
    const std::vector<InputFile> files =
        hasCorpus ? paths_.expand(context.console, subjects_.input.read) : std::vector<InputFile>();
    subjects_.prepare(context, files);
    GamePlan& plan = options_.plan;
    for (const InputFile& file : files) plan.corpus.push_back(subjects_(file.path).open);
    plan.model = hasCorpus ? subjects_(files.front().path).modelFor(*plan.corpus.front()())
                           : subjects_.model.chosenOrDefault(context);
    plan.playback = subjects_.model.playback;
    if (std::set(sources_.begin(), sources_.end()).size() < sources_.size()) {
      throw Error(ErrorCode::BadInput, "--source: a name is given twice; keep one");
    }
    if (!sources_.empty()) plan.sources = sources_;
    options_.against = subjects_.againstBeside(plan.model);
    options_.games = games_.value_or(budget_.seconds > 0 ? INT64_MAX : options_.games);
    options_.batch = {jobs_.count, subjects_.model.timeout, true,
                      [&] { return budget_.isSpent(); }};
    options_.progress = [&](std::size_t games) {
      context.console.progress(games, options_.games == INT64_MAX ? games : options_.games,
                               "games");
    };
  }

  void save(Context& context, std::size_t game, Minimized& failure) const {
    const Finding& finding = failure.finding;
    const auto digest = static_cast<std::uint32_t>(std::hash<std::string>()(signatureOf(finding)));
    const OutputOptions output{
        os::joinPath(folder_, fmt::format("{}-{:08x}.rply", nameOf(finding.verdict), digest)),
        {.overwrite = overwrite_}};
    JsonWriter out;
    out.beginObject().member("game", game);
    const bool isKnown = !overwrite_ && os::exists(output.path);
    if (failure.replay && !isKnown) {
      os::createFolders(folder_);
      saveMinimized(context, output, failure, subjects_.commandForResult("verify", output.path),
                    out);
    } else if (context.json) {
      writeFinding(out.member("output", isKnown ? std::optional(output.path) : std::nullopt),
                   finding);
      context.console.json(out.endObject());
    } else {
      context.console.line(fmt::format("game {}: {}", game, headlineOf(finding)), Tone::Bad);
      context.console.line(
          isKnown ? fmt::format("  {} has it already; --force replaces that.", output.path)
                  : "  Its commands alone do not repeat it: look at start(), at "
                    "the AI, and at `replay synctest`.");
    }
  }

  static void summarise(Context& context, const Exploration& result, std::size_t failures) {
    if (context.json) {
      JsonWriter out;
      out.beginObject().member("games", result.games).member("failingGames", result.failingGames);
      out.member("failures", failures)
          .member("ticks", result.ticks)
          .member("commands", result.commands);
      context.console.json(out.endObject());
      return;
    }
    const std::string found = failures == 0
                                  ? "no failure"
                                  : fmt::format("{} in {}", counted(failures, "distinct failure"),
                                                counted(result.failingGames, "game"));
    context.console.line(
        fmt::format("{}, {}, {}: {}", counted(result.games, "game"), counted(result.ticks, "tick"),
                    counted(result.commands, "command"), found),
        failures == 0 ? Tone::Good : Tone::Bad);
  }

  InputPaths paths_;
  SubjectOptions subjects_;
  JobOptions jobs_;
  Budget budget_;
  ExploreOptions options_;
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
