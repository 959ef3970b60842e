#include <fmt/format.h>

#include <algorithm>

#include "cli/options/checking.h"
#include "cli/options/workers.h"
#include "cli/print/corpus.h"

#include "cli/print/path.h"
#include "cli/reports.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "jobs/checks.h"
#include "jobs/merge.h"
#include "ops/verify/shards.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

/// What tells `git bisect run` that a commit cannot be tested.
constexpr auto bisectSkip = static_cast<Exit>(125);

void applyQuarantine(const SuiteEntry& entry, VerifyReport& report) {
  CheckResult& result = report.result;
  if (result.isOk()) {
    report.quarantineReason = entry.quarantineReason;
  } else if (entry.excuses.contains(result.verdict)) {
    report.quarantineReason = entry.excuses.at(result.verdict);
  } else if (!entry.excuses.empty()) {
    result.notes.emplace_back(
        fmt::format("Its quarantine does not excuse the verdict \"{}\".", nameOf(result.verdict)));
  }
}

class Verify final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    declareWorkerCount(arguments, check_.workers);
    check_.declareReuse(arguments);
    check_.declare(arguments, SuiteOptions::Lookup::InFolders);
    check_.input.declareFollow(arguments);
    check_.declareAgainst(arguments, "Another build: show the fields at the tick where they part");
    arguments.flag("--split", split_,
                   "Run the stretches between each replay's keyframes in parallel");
    arguments.flag("--every-keyframe", check_.job.everyKeyframe,
                   "Also load each save, and check that it gives the view");
    arguments.flag("--fail-fast", failFast_,
                   "Stop at the first replay that fails or cannot be checked");
    arguments.flag("--bisect", bisect_,
                   "Exit as `git bisect run` wants: 0 good, 1 bad, 125 cannot tell");
    arguments.flag("--coverage", coverage_,
                   "Count the commands of each kind, and list unused kinds");
    printer_.declare(arguments);
    arguments.add("--shard", "I/N", "Take the I-th of N shares of about equal work, from 1",
                  [this](const std::string& given) { parseShard(given); });
    arguments.flag("--list", lists_, "Print the paths of the replays, and verify none");
    arguments.flag("--merge", merge_, "The paths hold results from --json: report them as one run");
  }

  Exit run(Context& context) override {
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

  void parseShard(const std::string& given) {
    const std::size_t slash = given.find('/');
    if (slash == std::string::npos) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("\"{}\" will not do; write one such as 2/4", given));
    }
    shards_ = parseNumber(given.substr(slash + 1), 1, 1'000'000);
    shard_ = parseNumber(given.substr(0, slash), 1, shards_) - 1;
  }

  Exit merge(Context& context) {
    if (shards_ > 0 || !paths_.listFile.empty()) {
      throw Error(
          ErrorCode::BadInput,
          "--merge takes all shards' results as its paths; leave out --shard and --files-from");
    }
    for (const std::string& path : paths_.paths) context.reports->keepAsPrivateAs(path);
    const MergedReports merged = mergeReports(paths_.paths);
    for (const VerifyReport& report : merged.reports) printer_.add(context, report);
    printer_.finish(context, merged.total);
    if (merged.total == merged.reports.size()) return printer_.status();
    throw Error(
        ErrorCode::BadInput,
        fmt::format("there is no result for {} of {}; a shard is missing, or a run did not finish",
                    merged.total - merged.reports.size(), counted(merged.total, "replay")));
  }

  Exit verify(Context& context) {
    if (lists_ && printer_.makesReport()) {
      throw Error(ErrorCode::BadInput, "--list verifies nothing; leave out --junit and --github");
    }
    const std::vector<InputFile> files = check_.replays(context, paths_);
    check_.prepare(context, files);
    if (split_ && !check_.job.otherBuild.empty()) {
      throw Error(ErrorCode::BadInput,
                  "--against plays both builds from the start; leave out --split");
    }
    const std::vector<std::size_t> own = shareOf(context, files);
    if (lists_) {
      for (const std::size_t position : own) list(context, files[position].path);
      return Exit::Fine;
    }
    if (own.empty()) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("shard {} of {} gets none of the {}, so it has nothing to check; use "
                              "at most {}",
                              shard_ + 1, shards_, counted(files.size(), "replay"),
                              counted(files.size(), "shard")));
    }
    const Suite* suite = check_.suite.find();
    Job job = check_.job;
    job.wantsSchema = coverage_;
    job.inputs.clear();
    for (const std::size_t position : own) {
      JobInput& input = job.inputs.emplace_back(check_.job.inputs[position]);
      if (suite == nullptr || bisect_) continue;
      for (const auto& [verdict, reason] : suite->entryOf(files[position].path).excuses)
        input.excused.push_back(verdict);
    }
    verifyInWorkers(
        std::move(job), check_.workers, check_.model.finder(context), split_,
        [&](std::size_t index, Verified& verified) {
          const std::optional<Schema> schema = std::move(verified.commandSchema);
          VerifyReport report = reportOn(context, files[own[index]].path, std::move(verified));
          // A file that cannot be read, or has no model, has been reported as such.
          if (coverage_) errorFrom([&] { report.kinds = kindsIn(context, own[index], schema); });
          if (shards_ > 0 || files.size() > 1)
            (shards_ > 0 ? report.place : report.placeInRun) = {own[index], files.size()};
          // A bisection asks about this very replay, in quarantine or not.
          if (suite != nullptr && !bisect_) applyQuarantine(suite->entryOf(report.file), report);
          printer_.add(context, report);
          context.console.progress(index + 1, own.size(), "replays");
          const Exit status = exitFor(report);
          const bool stops = (status == Exit::Failed && (bisect_ || failFast_)) ||
                             (status == Exit::Trouble && failFast_);
          return !stops;
        });
    printer_.finish(context, own.size());
    return printer_.status();
  }

  static void list(Context& context, const std::string& path) {
    JsonWriter out;
    writePath(out.beginObject(), "file", path).endObject();
    context.json ? context.console.json(out) : printPath(context.console, path);
  }

  [[nodiscard]] std::vector<std::size_t> shareOf(const Context& context,
                                                 const std::vector<InputFile>& files) const {
    std::vector<Workload> loads;
    loads.reserve(files.size());
    for (std::size_t index = 0; index < files.size(); ++index) {
      const auto open = [&] { return check_.open(context, index); };
      loads.push_back(shards_ > 1 ? Workload{files[index].relative, workIn(open)} : Workload());
    }
    return shardOf(loads, shard_, std::max<std::size_t>(shards_, 1));
  }

  [[nodiscard]] VerifyReport reportOn(const Context& context, const std::string& path,
                                      Verified verified) const {
    VerifyReport report{path, std::move(verified.result), verified.fromKeyframe};
    report.outcomes = std::move(verified.outcomes);
    report.seconds = verified.seconds;
    CheckResult& found = report.result;
    if (found.isOk()) return report;

    if (isFailure(found.verdict)) {
      std::vector<std::string> more;
      if (report.fromKeyframe) more.emplace_back("--split");
      if (check_.job.everyKeyframe) more.emplace_back("--every-keyframe");
      report.reproduce = check_.commandFor(context, "verify", path, more);
    }
    // A search compares only hashes, so it cannot shrink a difference that shows only in keyframes.
    const bool hashesDiffer = found.divergence == Divergence::BetweenBuilds &&
                              found.lastAgreeingTick != found.failingTick;
    if (found.failingTick && !failsByExpectation(report) &&
        (found.verdict != Verdict::Diverged || hashesDiffer)) {
      const std::string small = "./" + os::withExtension(os::fileNameOf(path), "min.rply");
      report.shrink = check_.commandFor(context, "minimize", path, {"-o", small});
    }
    return report;
  }

  Coverage kindsIn(const Context& context, std::size_t input, const std::optional<Schema>& known) {
    const auto reader = check_.open(context, input);
    if (known) return coverageOf(*reader, *known);
    const ModelFinder models = check_.model.finder(context);
    const std::string name = models.require(*reader).name;
    if (!schemas_.contains(name))
      schemas_.emplace(name, models.inNewProcess(name).create()->info().commandSchema);
    return coverageOf(*reader, schemas_[name]);
  }

  InputPaths paths_;
  CheckOptions check_;
  CorpusPrinter printer_;
  bool split_ = false;
  bool failFast_ = false;
  bool bisect_ = false;
  bool coverage_ = false;
  bool merge_ = false;
  bool lists_ = false;
  std::size_t shard_ = 0;
  std::size_t shards_ = 0;
  std::map<std::string, Schema> schemas_;  // Of each model's commands.
};

}  // namespace

Subcommand verifyCommand() {
  return {.name = "verify",
          .summary = "Re-simulate replays, and compare all that the game recorded",
          .examples = {"verify game.rply", "verify", "verify --against git:main",
                       "verify replays/ --junit report.xml --coverage",
                       "verify game.rply --against 'exec:old/replay host'",
                       "verify replays/ --shard 2/4 --json > shard2.json",
                       "verify --merge shard*.json"},
          .create = createAction<Verify>};
}

}  // namespace replay::cli
