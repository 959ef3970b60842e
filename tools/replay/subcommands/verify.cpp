#include <fmt/format.h>

#include "check/corpus.h"
#include "check/shards.h"
#include "check/watched_model.h"
#include "cli/options/jobs.h"
#include "cli/options/subjects.h"
#include "cli/print/corpus.h"
#include "cli/print/merge.h"
#include "cli/print/path.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

/// What tells `git bisect run` that a commit cannot be tested.
constexpr auto bisectSkip = static_cast<Exit>(125);

class Verify final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    jobs_.declare(arguments);
    subjects_.declare(arguments);
    subjects_.declareAgainst(arguments,
                             "Another build: show the fields at the tick where they part");
    arguments.flag("--split", split_,
                   "Run the stretches between each replay's keyframes in parallel");
    arguments.flag("--fail-fast", failFast_, "Stop at the first replay that does not pass");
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
    if (!bisect_) return report(context);
    Exit status = Exit::Trouble;
    if (const auto error = errorFrom([&] { status = report(context); })) {
      context.console.error(error->what());
    }
    return printer_.sawFailure() ? Exit::Failed : status == Exit::Trouble ? bisectSkip : Exit::Fine;
  }

 private:
  void parseShard(const std::string& given) {
    const std::size_t slash = given.find('/');
    if (slash == std::string::npos) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("\"{}\" will not do; write one such as 2/4", given));
    }
    shards_ = parseNumber(given.substr(slash + 1), 1, 1'000'000);
    shard_ = parseNumber(given.substr(0, slash), 1, shards_) - 1;
  }

  Exit report(Context& context) {
    printer_.prepare();
    return merge_ ? merge(context)
                  : verify(context, paths_.expand(context.console, subjects_.input.read));
  }

  Exit merge(Context& context) {
    if (shards_ > 0 || !paths_.listFile.empty()) {
      throw Error(
          ErrorCode::BadInput,
          "--merge takes all shards' results as its paths; leave out --shard and --files-from");
    }
    const MergedReports merged = mergeReports(paths_.paths);
    for (const VerifyReport& report : merged.reports) printer_.add(context, report);
    printer_.finish(context, merged.total);
    if (merged.total == merged.reports.size()) return printer_.status();
    throw Error(
        ErrorCode::BadInput,
        fmt::format("there is no result for {} of {}; a shard is missing, or did not finish",
                    merged.total - merged.reports.size(), counted(merged.total, "replay")));
  }

  Exit verify(Context& context, const std::vector<InputFile>& files) {
    subjects_.prepare(context, files);
    if (split_ && subjects_.against) {
      throw Error(ErrorCode::BadInput,
                  "--against plays both builds from the start; leave out --split");
    }
    const std::vector<std::size_t> own = shareOf(files);
    if (lists_) {
      for (const std::size_t position : own) list(context, files[position].path);
      return Exit::Fine;
    }
    verifyCorpus(
        own.size(), [&](std::size_t index) { return subjects_(files[own[index]].path); },
        {jobs_.count, subjects_.against, split_},
        [&](std::size_t index, Verification& result) {
          VerifyReport report = reportOn(files[own[index]].path, std::move(result));
          if (shards_ > 0) report.place = {own[index], files.size()};
          printer_.add(context, report);
          context.console.progress(index + 1, own.size(), "replays");
          const Exit status = exitFor(report.result.verdict);
          return !(bisect_ && status == Exit::Failed) &&
                 !(failFast_ && (status == Exit::Failed || status == Exit::Trouble));
        });
    printer_.finish(context, own.size());
    return printer_.status();
  }

  static void list(Context& context, const std::string& path) {
    JsonWriter out;
    writePath(out.beginObject(), "file", path).endObject();
    context.json ? context.console.json(out) : printPath(context.console, path);
  }

  [[nodiscard]] std::vector<std::size_t> shareOf(const std::vector<InputFile>& files) const {
    std::vector<Workload> loads;
    loads.reserve(files.size());
    for (const InputFile& file : files) {
      loads.push_back(shards_ > 1 ? Workload{file.relative, workIn(subjects_(file.path))}
                                  : Workload());
    }
    return shardOf(loads, shard_, std::max<std::size_t>(shards_, 1));
  }

  VerifyReport reportOn(const std::string& path, Verification result) {
    VerifyReport report{path, std::move(result)};
    const Verification& found = report.result;
    if (isFailure(found.verdict)) {
      report.reproduce =
          subjects_.commandFor("verify", path) + (found.fromKeyframe ? " --split" : "");
    }
    if (found.failingTick && (found.verdict != Verdict::Diverged || found.betweenBuilds)) {
      const std::string small = "./" + os::withExtension(os::fileNameOf(path), "min.rply");
      report.shrink = subjects_.commandFor("minimize", path, {"-o", small});
    }
    // A file that cannot be read, or has no model, has been reported as such.
    if (coverage_) errorFrom([&] { report.kinds = kindsIn(subjects_(path)); });
    return report;
  }

  Coverage kindsIn(const Subject& subject) {
    const auto reader = subject.open();
    const ModelFactory model = subject.modelFor(*reader);
    if (!schemas_.contains(model.name)) {
      schemas_.emplace(model.name, factsOf(model, subject.timeout).info.commandSchema);
    }
    return coverageOf(*reader, schemas_[model.name]);
  }

  InputPaths paths_;
  JobOptions jobs_;
  SubjectOptions subjects_;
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
          .alias = "resim",
          .summary = "Re-simulate replays and compare every recorded hash",
          .examples = {"verify game.rply", "verify replays/ --junit report.xml --coverage",
                       "verify game.rply --against 'exec:old/replay host'",
                       "verify replays/ --shard 2/4 --json > shard2.json",
                       "verify --merge shard*.json"},
          .create = createAction<Verify>};
}

}  // namespace replay::cli
