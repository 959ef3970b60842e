#include <fmt/format.h>

#include <algorithm>

#include "cli/interrupt.h"
#include "cli/options/checking.h"
#include "cli/options/referee.h"
#include "cli/options/workers.h"
#include "cli/print/corpus.h"
#include "cli/reports.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "hosts/script_model.h"
#include "ops/batch/path_queue.h"
#include "ops/verify/as_recorded.h"
#include "ops/verify/explainer.h"
#include "ops/verify/merge.h"
#include "ops/verify/verify.h"

namespace replay::cli {
namespace {

/// What tells `git bisect run` that a commit cannot be tested.
constexpr auto bisectSkip = static_cast<Exit>(125);

class Verify final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    declareWorkerCount(arguments, check_.workers);
    check_.declareReuse(arguments);
    check_.declare(arguments, SuiteChoice::Lookup::InFolders);
    check_.input.declareFollow(arguments);
    check_.declareAgainst(
        arguments, "Another build: show where they part or, with --as-recorded, what it fixes");
    check_.declareAsRecorded(arguments);
    check_.declareAsPlayed(arguments, "Repeat the rollbacks that the replay's game went through");
    arguments.flag("--split", request_.splits,
                   "Run the stretches between each replay's keyframes in parallel");
    arguments.flag("--every-keyframe", request_.everyKeyframe,
                   "Also load each save, and check that it gives the view");
    arguments.flag("--fail-fast", failFast_,
                   "Stop at the first replay that fails or cannot be checked");
    arguments.flag("--bisect", bisect_,
                   "Exit as `git bisect run` wants: 0 good, 1 bad, 125 cannot tell");
    arguments.flag("--coverage", request_.countsKinds,
                   "Count the commands of each kind, and list unused kinds");
    printer_.declare(arguments);
    arguments.add("--shard", "I/N", "Take the I-th of N shares of about equal work, from 1",
                  [this](const std::string& given) { parseShard(given); });
    arguments.flag("--list", lists_, "Print the paths of the replays, and verify none");
    arguments.flag("--merge", merge_, "The paths hold results from --json: report them as one run");
    referee_.declare(arguments);
  }

  Exit run(Context& context) override {
    referee_.requireFit();
    if (referee_.isUntrusted) return referee_.run(context, check_, paths_);
    printer_.prepare();
    try {
      const Exit status = merge_ ? merge(context) : verify(context);
      return bisect_ ? forBisect(status) : status;
    } catch (const Error& error) {
      printer_.fail(error);
      throw;
    }
  }

  [[nodiscard]] Exit statusAfter(const Error& error,
                                 std::span<const std::string> words) const override {
    const bool bisects = std::ranges::count(words, "--bisect") > 0;
    return bisects ? forBisect(Exit::Trouble) : exitFor(error.code());
  }

 private:
  [[nodiscard]] Exit forBisect(Exit status) const {
    return printer_.sawFailure() ? Exit::Failed : status == Exit::Trouble ? bisectSkip : Exit::Fine;
  }

  [[nodiscard]] bool isAsPlayed() const {
    return check_.model.playback.rollbacks != Rollbacks::None;
  }

  void parseShard(const std::string& given) {
    const std::size_t slash = given.find('/');
    if (slash == std::string::npos) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("\"{}\" will not do; write one such as 2/4", given));
    }
    request_.shards = parseNumber(given.substr(slash + 1), 1, 1'000'000);
    request_.shard = parseNumber(given.substr(0, slash), 1, request_.shards) - 1;
  }

  Exit merge(Context& context) {
    if (request_.shards > 0 || !paths_.listFile.empty() || !referee_.printed.empty()) {
      throw Error(ErrorCode::BadInput,
                  "--merge takes all shards' results as its paths; leave out --shard, --print and "
                  "--files-from");
    }
    for (const std::string& path : paths_.paths) context.reports->keepAsPrivateAs(path);
    MergedReports merged = mergeReports(paths_.paths);
    // Each shard has named its causes after those that it saw.
    if (std::ranges::any_of(merged.reports,
                            [](const auto& each) { return each.isAsRecorded.has_value(); }))
      groupByCause(merged.reports);
    printer_.expect(merged.total);
    for (const VerifyReport& report : merged.reports) printer_.add(context, report);
    printer_.finish(context, merged.total);
    if (merged.total == merged.reports.size()) return printer_.status();
    throw Error(
        ErrorCode::BadInput,
        fmt::format("there is no result for {} of {}; a shard is missing, or a run did not finish",
                    merged.total - merged.reports.size(), counted(merged.total, "replay")));
  }

  void requireFit() const {
    if (lists_ && printer_.makesReport()) {
      throw Error(ErrorCode::BadInput, "--list verifies nothing; leave out --junit and --github");
    }
    if (request_.splits && !check_.otherBuild.empty()) {
      throw Error(ErrorCode::BadInput,
                  "--against plays both builds from the start; leave out --split");
    }
    if (bisect_ && check_.isAsRecorded) {
      throw Error(ErrorCode::BadInput, "--bisect tests the build at hand; leave out --as-recorded");
    }
    if (request_.splits && isAsPlayed()) {
      throw Error(ErrorCode::BadInput,
                  "a keyframe lacks what earlier rollbacks left behind; leave out --split");
    }
    if (request_.splits && !request_.printed.empty())
      throw Error(ErrorCode::BadInput, "--print plays the game from its start; leave out --split");
  }

  Exit verify(Context& context) {
    request_.printed = referee_.printed;
    // A bisection asks about this very replay, in quarantine or not.
    request_.ignoresQuarantine = bisect_;
    requireFit();
    // These three need to know all of the replays first.
    if (paths_.listFile != "-" || lists_ || request_.shards > 0 || check_.isAsRecorded)
      return verifyAll(context);
    PathQueue queue(std::exchange(paths_.listFile, ""));
    // A list that ends at once is one run, whose results know their number.
    constexpr std::chrono::milliseconds pause(200);
    std::ranges::move(queue.nextBurst(pause), std::back_inserter(paths_.paths));
    if (queue.hasEnded()) return verifyAll(context);
    isQueue_ = true;
    std::size_t total = 0;
    while (!paths_.paths.empty()) {
      const Batch batch = plan(context);
      total += batch.files.size();
      if (!verifyAndExplain(context, batch, replaysOfShard(batch, request_))) break;
      paths_.paths = queue.nextBurst({});
    }
    printer_.finish(context, total);
    return printer_.status();
  }

  Batch plan(Context& context) {
    Batch batch = check_.plan(context, check_.select(context, paths_, Quarantined::Included));
    printer_.hasOtherBuild = batch.hasBaseline() || !check_.otherBuild.empty();
    printer_.isAsPlayed = isAsPlayed();
    return batch;
  }

  Exit verifyAll(Context& context) {
    Batch batch = plan(context);
    const std::vector<std::size_t> own = replaysOfShard(batch, request_);
    if (lists_) {
      for (const std::size_t position : own) list(context, batch.files[position].path);
      return Exit::Fine;
    }
    if (own.empty()) {
      throw Error(
          ErrorCode::BadInput,
          fmt::format("shard {} of {} gets none of the {}, so it has nothing to check; use "
                      "at most {}",
                      request_.shard + 1, request_.shards, counted(batch.files.size(), "replay"),
                      counted(batch.files.size(), "shard")));
    }
    // Whoever asks for values wants each replay's.
    if (request_.printed.empty()) printer_.expect(own.size());
    // What a game prints in hundreds of replays would bury the table.
    batch.workers.quiet = printer_.isLarge() && !context.json;
    if (batch.isAsRecorded()) return verifyOnOwnBuilds(context, batch, own);
    verifyAndExplain(context, batch, own);
    return printer_.status();
  }

  /// Returns whether further replays are wanted.
  bool verifyAndExplain(Context& context, const Batch& batch, const std::vector<std::size_t>& own) {
    const auto print = [&](VerifyReport& report) {
      if (isQueue_) report.placeInRun.reset();
      addNextSteps(context, report, batch.job.model.name);
      printer_.add(context, report);
    };
    Explainer explainer(batch, print);
    explainer.onProgress = std::bind_front(&Console::progress, &context.console);
    explainer.onWait = [&](const VerifyReport& report) { printer_.announce(context, report); };
    std::size_t done = 0;
    bool goesOn = true;
    const auto take = [&](VerifyReport& report) {
      const Exit status = exitFor(report);
      // Nobody reads why each step of a bisection fails.
      bisect_ ? print(report) : explainer.add(own[done], std::move(report));
      context.console.progress(++done, own.size(), "replays");
      goesOn = goesOnAfter(status);
      return goesOn;
    };
    if (const auto error = errorFrom([&] { verifyReplays(batch, own, request_, take); })) {
      explainer.release();
      throw Error(*error);
    }
    finish(context, explainer, own.size());
    return goesOn;
  }

  [[nodiscard]] bool goesOnAfter(Exit status) const {
    return status == Exit::Failed ? !bisect_ && !failFast_ : status != Exit::Trouble || !failFast_;
  }

  Exit verifyOnOwnBuilds(Context& context, const Batch& batch,
                         const std::vector<std::size_t>& own) {
    std::size_t done = 0;
    const auto goesOn = [&](const VerifyReport& report) {
      context.console.progress(++done, own.size(), "replays");
      return goesOnAfter(exitFor(report));
    };
    // A failure is that of the replay's own build, so the next steps need no other.
    check_ = check_.withoutOtherBuild();
    for (VerifyReport& report : verifyAsRecorded(batch, own, request_, goesOn)) {
      addNextSteps(context, report, batch.job.model.name);
      printer_.add(context, report);
    }
    printer_.finish(context, own.size());
    return printer_.status();
  }

  /// Every verdict is in by now, and no signal may lose one.
  void finish(Context& context, Explainer& explainer, std::size_t total) {
    // An earlier Ctrl-C has only ended --follow.
    const bool wasInterrupted = Interrupt::wasAsked();
    const Interrupt interrupt;
    printer_.saveAnnounced();
    explainer.finish();
    if (!isQueue_) printer_.finish(context, total);
    if (!wasInterrupted) Interrupt::passOn();
  }

  static void list(Context& context, const std::string& path) {
    if (!context.json) return context.console.path(path);
    context.console.json([&](Members& members) { members.addPath("file", path); });
  }

  void addNextSteps(const Context& context, VerifyReport& report, const std::string& model) const {
    const CheckResult& found = report.result;
    if (isFailure(found.verdict)) {
      std::vector<std::string> more;
      if (report.fromKeyframe) more.emplace_back("--split");
      if (request_.everyKeyframe) more.emplace_back("--every-keyframe");
      report.reproduce = check_.commandFor(context, "verify", report.file, more);
    }
    if (found.divergence == Divergence::ByRollbacks || found.discardedTick) {
      addStepsForRollbacks(context, report);
      return;
    }
    const bool repeats = found.divergence != Divergence::Nondeterministic;
    std::vector<std::string> against;
    if (const auto other = modelInEngine(model, report.engines.recorded);
        other && report.isOfOtherEngine())
      against = {"--against", *other};
    if (found.verdict == Verdict::Diverged && found.failingTick && repeats && !report.wasTraced)
      report.blame = check_.commandFor(context, "blame", report.file, against);
    // A debugger needs standard input for itself, and there is none for JavaScript.
    if ((found.failingTick || isCrashOrHang(found.verdict)) && isFailure(found.verdict) &&
        !report.failsByExpectation() && report.file != "-" && !ScriptModel::named(model))
      report.debug = check_.commandToDebug(context, report.file, firstBadTickOf(found));
    // A search compares only hashes, so it cannot shrink a difference that shows only in keyframes.
    const bool hashesDiffer = found.divergence == Divergence::BetweenBuilds &&
                              found.lastAgreeingTick != found.failingTick;
    if (!found.isOk() && found.failingTick && !report.failsByExpectation() &&
        (found.verdict != Verdict::Diverged || hashesDiffer)) {
      report.shrink = check_.commandToShrink(context, report.file);
    }
  }

  void addStepsForRollbacks(const Context& context, VerifyReport& report) const {
    std::vector<std::string> more;
    if (!isAsPlayed()) more.emplace_back("--as-played");
    report.blame = check_.commandFor(context, "blame", report.file, more);
    if (report.file != "-") report.debug = check_.commandFor(context, "debug", report.file, more);
    report.shrink = check_.commandToShrink(context, report.file, more);
  }

  InputPaths paths_;
  CheckOptions check_;
  CorpusPrinter printer_;
  VerifyRequest request_;
  RefereeArguments referee_;
  bool failFast_ = false;
  bool bisect_ = false;
  bool merge_ = false;
  bool lists_ = false;
  bool isQueue_ = false;  // The paths are verified as they arrive.
};

}  // namespace

Subcommand verifyCommand() {
  return {
      .name = "verify",
      .summary = "Re-simulate replays, and compare all that the game recorded",
      .examples = {"verify game.rply", "verify", "verify --against git:main",
                   "verify reports/ --as-recorded --against git:main",
                   "verify peer2.rply --as-played", "verify replays/ --junit report.xml --coverage",
                   "verify game.rply --against 'exec:old/replay host'",
                   "verify replays/ --shard 2/4 --json > shard2.json", "verify --merge shard*.json",
                   "verify entry.rply --untrusted --seed 7 --print score"},
      .create = createAction<Verify>};
}

}  // namespace replay::cli
