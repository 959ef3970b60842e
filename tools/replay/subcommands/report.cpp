#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/options/checking.h"
#include "cli/options/compared.h"
#include "cli/options/output.h"
#include "cli/options/workers.h"
#include "cli/print/cause_pages.h"
#include "cli/print/remedies.h"
#include "cli/print/result.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "edit/ask_game.h"
#include "ops/verify/explainer.h"
#include "ops/verify/triage.h"
#include "ops/verify/verify.h"
#include "os/file.h"
#include "os/paths.h"
#include "replay/edit.h"
#include "report/machine_paths.h"
#include "report/match_finding.h"
#include "report/page.h"

namespace replay::cli {
namespace {

/// A relative path serves anyone with the same checkout. An absolute one means nothing to the
/// page's readers and may name an account, so only its last one or two parts are kept.
std::string asShared(const std::string& path, std::size_t parts = 1) {
  if (os::madeRelative(path) == os::normalPath(path) || path.starts_with('.')) return path;
  const std::string name = os::fileNameOf(path);
  return parts == 1 ? name : os::joinPath(os::fileNameOf(os::folderOf(path)), name);
}

/// Each path as it can be shared, with its folder if two would otherwise have one name.
std::vector<std::string> allAsShared(const std::vector<std::string>& paths) {
  std::set<std::string> names;
  for (const std::string& path : paths) names.insert(asShared(path));
  std::vector<std::string> shared;
  shared.reserve(paths.size());
  for (const std::string& path : paths)
    shared.push_back(asShared(path, names.size() < paths.size() ? 2 : 1));
  return shared;
}

std::string withoutCommandsOf(const Job& job, const std::string& text) {
  // One command may be the start of the other, so the longer one goes first.
  const auto [first, last] = std::minmax(job.model.name, job.otherBuild);
  return report::withoutCommand(report::withoutCommand(text, last), first);
}

struct WrittenPage {
  std::string path;
  std::string name;  ///< What messages call it.
  std::size_t size = 0;
};

WrittenPage writePage(const std::string& path, const std::string& html, bool overwrites) {
  const auto file = path == "-" ? os::standardOutput() : os::createAtomically(path, overwrites);
  file->write(asBytes(html));
  file->commit();
  return {path, file->name(), html.size()};
}

void announcePage(Context& context, const std::string& input, const WrittenPage& page,
                  const std::string& headline) {
  if (!context.json)
    return context.console.line(
        fmt::format("{}: {}. {}", page.name, formatSize(page.size), headline));
  context.console.json([&](Members& members) {
    members.add("file", input).add("output", page.path).add("finding", headline);
  });
}

/// The page about one replay, two, or a match.
class ReplayPage {
 public:
  ReplayPage(CheckOptions check, ComparedFiles files, std::string output, bool overwrites)
      : files_(std::move(files)),
        pathA_(files_.paths.front()),
        output_(std::move(output)),
        overwrites_(overwrites),
        check_(std::move(check)) {}

  bool announces = true;  ///< False for a page that is part of another, and so prints no results.

  Exit write(Context& context) {
    std::vector<RecordReader*> replays = open(context);
    findBuilds(*replays.front());

    Exit status = Exit::Fine;
    report::Finding finding = files_.isMatch()      ? compareMatch(context, replays, status)
                              : replays.size() == 2 ? compare(*replays[0], *replays[1])
                                                    : verifyOne(context);
    if (replays.size() == 2)
      finding.reproduce = check_.commandToCompare(context, allAsShared(files_.paths));
    finding.reproduce = withoutCommands(finding.reproduce);
    for (std::string& remark : finding.remarks) remark = withoutCommands(remark);
    for (std::string& line : finding.log) line = withoutCommands(line);
    for (const auto& replay : opened_) {
      const bool isComplete = skipToEnding(*replay).complete;
      if (announces) status = worse(status, context.noteIfIncomplete(replay->name(), isComplete));
    }
    RecordReader* second = replays.size() == 2 ? replays[1] : nullptr;
    const report::Page page = report::pageFor(sidesOf(finding, *replays[0], second), finding);
    if (!page.drawNote.empty()) context.console.note(page.drawNote);
    const WrittenPage written = writePage(output_, page.html, overwrites_);
    if (announces) announcePage(context, pathA_, written, finding.headline);
    return status;
  }

 private:
  std::vector<RecordReader*> open(Context& context) {
    const auto openSeekable = [&](const std::string& path) {
      return check_.input.openSeekable(context, path);
    };
    if (files_.isMatch()) {
      batch_.emplace(check_.plan(context, {check_.findSuite(), {}}));
      return files_.open(context, openSeekable);
    }
    batch_.emplace(check_.planOne(context, pathA_));
    std::vector replays = {opened_.emplace_back(makeSeekable(batch_->open(0))).get()};
    if (files_.paths.size() == 2)
      replays.push_back(opened_.emplace_back(openSeekable(files_.paths[1])).get());
    return replays;
  }

  [[nodiscard]] std::string withoutCommands(const std::string& text) const {
    return withoutCommandsOf(batch_->job, text);
  }

  /// Each runs in a process of its own, so that a game that crashes or hangs gets its page too.
  void findBuilds(const RecordReader& replay) {
    const Header& header = replay.header();
    const ModelFinder& models = batch_->models;
    if (!batch_->job.otherBuild.empty()) static_cast<void>(models.require(replay));
    if (models.find(header)) {
      const std::string& chosen = batch_->job.model.name;
      thisBuild_ = {models.inNewProcess(chosen.empty() ? header.model.name : chosen)};
    }
    if (!batch_->job.otherBuild.empty())
      otherBuild_ = {models.inNewProcess(batch_->job.otherBuild)};
  }

  std::vector<report::Side> sidesOf(const report::Finding& finding, RecordReader& a,
                                    RecordReader* b) {
    report::Side first{
        .replay = &a, .playback = check_.model.playback, .asShown = [this](const Message& message) {
          return withoutCommands(forUser(message));
        }};
    if (thisBuild_) first.builds = {&*thisBuild_};
    if (!finding.labels) return {first};
    report::Side second = first;
    if (b != nullptr) {
      if (otherBuild_) first.builds.push_back(&*otherBuild_);
      second = first;
      second.replay = b;
    } else {
      second.showsRecording = false;
      if (isBetweenBuilds_) {
        first = second;
        first.builds = {&otherBuild_.value()};
      }
    }
    first.label = finding.labels->front();
    second.label = finding.labels->back();
    return {first, second};
  }

  report::Finding verifyOne(Context& context) {
    if (!thisBuild_) {
      if (announces)
        context.console.note(
            "its game is not built in; if you have a model of it, pass --model or --suite");
      return {.headline = "Not verified",
              .remarks = {"The game is not built in, and no --model was given."}};
    }
    const VerifyReport verified = explained(context, verifyFirstReplay(*batch_));
    isBetweenBuilds_ = verified.result.comparesBuilds;
    report::Finding finding = report::findingOf(verified.result, flagsFor);
    finding.leads = verified.leads;
    if (verified.versions.differ() || !verified.versions.model.value_or("").empty())
      finding.remarks.push_back(fmt::format("It was {}.", describeVersions(verified.versions)));
    if (const auto& summary = verified.summary;
        summary && summary->rejectedNow != summary->rejectedWhenRecorded) {
      finding.remarks.push_back(fmt::format(
          "In the ticks that were played, the game rejected {} of {}; when recorded, {} of {}.",
          summary->rejectedNow.rejected, counted(summary->rejectedNow.commands, "command"),
          summary->rejectedWhenRecorded.rejected, summary->rejectedWhenRecorded.commands));
    }
    if (const auto& config = check_.model.playback.config) {
      finding.remarks.push_back(fmt::format("It was played with the config {}.", *config));
    }
    if (finding.tone != report::Finding::Tone::Good)
      finding.reproduce = check_.commandFor(context, "verify", asShared(pathA_));
    return finding;
  }

  /// If the suite's baseline explains the failure, it becomes the page's other build.
  VerifyReport explained(Context& context, const VerifyReport& plain) {
    VerifyReport result;
    Explainer explainer(*batch_, [&](VerifyReport& report) { result = std::move(report); });
    explainer.add(0, plain);
    explainer.finish();
    std::vector<Message>& notes = result.result.notes;
    if (result.usesBaseline) {
      batch_->job.otherBuild = batch_->baselineModel();
      otherBuild_ = {batch_->models.inNewProcess(batch_->job.otherBuild)};
      result.result.comparesBuilds = true;
    } else if (batch_->job.otherBuild.empty() && notes.size() > plain.result.notes.size()) {
      // The reason may quote a build's command and output, which are not for the page's readers.
      context.console.note(std::exchange(notes.back(), "The baseline could not explain it."));
    }
    return result;
  }

  [[nodiscard]] std::optional<GameToAsk> game() const {
    if (!thisBuild_) return std::nullopt;
    const auto other = otherBuild_ ? std::optional(otherBuild_->factory) : std::nullopt;
    return GameToAsk{thisBuild_->factory, other, check_.model.playback};
  }

  static void addWhyInexact(report::Finding& finding, const std::optional<Error>& error) {
    if (!error) return;
    finding.remarks.push_back(
        fmt::format("The fields at that very tick are not known: {}.", forUser(error->message())));
  }

  report::Finding compare(RecordReader& a, RecordReader& b) const {
    PairDiff diff = diffPair(a, b);
    const std::optional<GameToAsk> asked = game();
    const std::optional<Error> whyInexact = asked ? askGame(diff, a, b, *asked) : std::nullopt;
    report::Finding finding = report::findingOf(diff);
    addWhyInexact(finding, whyInexact);
    return finding;
  }

  /// Leaves in `replays` the two that the page shows side by side.
  report::Finding compareMatch(Context& context, std::vector<RecordReader*>& replays,
                               Exit& status) {
    MatchDiff match = diffMatch(replays);
    if (const std::optional<GameToAsk> asked = game()) askGame(match, replays, *asked);
    status = files_.noteFaults(context, match);
    const std::vector<std::string> names = allAsShared(files_.paths);
    for (std::size_t file = 0; file < names.size(); ++file) match.files[file].name = names[file];
    report::Finding finding = report::findingOf(match);
    if (!match.partings.empty()) addWhyInexact(finding, match.partings.front().whyInexact);
    for (const std::string& name : allAsShared(files_.unreadable)) {
      finding.remarks.push_back(name + " could not be read, and is left out.");
      if (finding.tone == report::Finding::Tone::Good)
        finding.tone = report::Finding::Tone::Unknown;
    }
    const auto [a, b] = report::filesToShow(match);
    replays = {replays[a], replays[b]};
    return finding;
  }

  ComparedFiles files_;
  std::string pathA_;  // The first of them.
  std::string output_;
  bool overwrites_ = false;
  CheckOptions check_;
  std::optional<Batch> batch_;
  std::vector<std::unique_ptr<RecordReader>> opened_;  // The replays, unless they are a match.
  std::optional<report::Build> thisBuild_;
  std::optional<report::Build> otherBuild_;
  bool isBetweenBuilds_ = false;
};

class Report final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .list("FILE", "FILE", files_.paths,
              "A replay to verify; two to compare; the files of a match; or a folder")
        .required = true;
    arguments.text("-o,--output", "PAGE", output_, "The HTML file to write; - is standard output")
        .required = true;
    arguments.flag("--force", overwrites_, "Replace a file that exists");
    arguments.flag("--causes", wantsCauses_,
                   "Write a table of causes (default: for a folder that is not one match)");
    check_.declareAgainst(
        arguments, "Another build: show where they part or, with --as-recorded, what it fixes");
    check_.declareAsRecorded(arguments);
    declareWorkerCount(arguments, check_.workers);
    check_.declareReuse(arguments);
    check_.declare(arguments, SuiteChoice::Lookup::OnlyIfNamed);
    check_.input.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    const std::vector<std::string> named = files_.paths;
    files_.expand(context, check_.input);
    const auto open = [&](const std::string& path) { return check_.input.open(context, path); };
    const bool isMany = files_.paths.size() > 1 && !check_.input.follows;
    const bool isTable =
        wantsCauses_ || (isMany && (check_.isAsRecorded ||
                                    (files_.hasFolder() && !isOneMatch(files_.paths, open))));
    const std::string input = (isTable ? named : files_.paths).front();
    return context.onInput(input, [&] {
      if (output_ == "-") {
        context.console.yieldStandardOutput();
      } else {
        OutputOptions{output_, {.overwrite = overwrites_}}.prepare(context);
      }
      if (isTable) return writeCauses(context, input);
      return ReplayPage(check_, std::move(files_), output_, overwrites_).write(context);
    });
  }

 private:
  Exit writeCauses(Context& context, const std::string& input) {
    const std::string folder = os::withExtension(output_, "causes");
    if (output_ != "-" && !overwrites_ && os::exists(folder))
      throw Error(ErrorCode::Io, folder,
                  "it exists; choose another name, or " + Message(Remedy::Overwrite));
    check_.workers.quiet = true;
    ReplaySelection selection{check_.findSuite()};
    for (const std::string& path : files_.paths) selection.files.push_back({path});
    const Batch batch = check_.plan(context, std::move(selection));
    std::vector<VerifyReport> reports = triageReplays(batch, [&](std::size_t done) {
      context.console.progress(done, batch.files.size(), "replays");
    });
    const std::vector<Cause> causes = groupByCause(reports);
    const std::vector<std::string> names = allAsShared(files_.paths);
    const CausePages pages{reports, names, causes};
    // The pages quote the replays.
    for (const std::string& path : files_.paths)
      if (output_ != "-") os::keepNewFilesAsPrivateAs(path, os::normalPath(os::folderOf(output_)));
    const std::vector<std::string> links = output_ == "-"
                                               ? std::vector<std::string>()
                                               : writeCausePages(context, pages, folder, batch);
    announcePage(context, input, writePage(output_, pages.table(links), overwrites_),
                 pages.headline());
    Exit status = Exit::Fine;
    for (const Cause& cause : causes) {
      const CheckResult& result = cause.shortest.result;
      const bool isAbsent =
          result.verdict == Verdict::Unchecked && !cause.shortest.versions.recorded;
      if (!isUnplayable(result.verdict) && !isAbsent) continue;
      context.console.error(result.cause.about(cause.shortest.file));
      status = Exit::Trouble;
    }
    return status;
  }

  /// Returns the links to them.
  std::vector<std::string> writeCausePages(Context& context, const CausePages& pages,
                                           const std::string& folder, const Batch& batch) const {
    constexpr std::size_t mostPages = 200;
    os::createFolders(folder);
    // An earlier run may have found more causes.
    for (std::size_t number = 1; number <= mostPages; ++number) {
      for (const char* kind : {"cause", "replay"})
        os::removeFile(os::joinPath(folder, fmt::format("{}-{}.html", kind, number)));
    }
    const CheckOptions check = check_.isAsRecorded ? check_.withoutOtherBuild() : check_;
    std::vector<std::string> links;
    for (const Cause& cause : pages.causes) {
      if (cause.isFine || links.size() == mostPages) break;
      const std::size_t number = links.size() + 1;
      const std::string name = fmt::format("cause-{}.html", number);
      std::string command =
          check.commandFor(context, "verify", pages.names[cause.positions.front()]);
      command = withoutCommandsOf(batch.job, command);
      const std::string html =
          pages.pageOf(cause, "../" + os::fileNameOf(output_),
                       writeShortest(context, check, cause, folder, number), command);
      writePage(os::joinPath(folder, name), html, true);
      links.push_back(os::fileNameOf(folder) + "/" + name);
    }
    return links;
  }

  /// Writes the page of a large cause's shortest replay. Returns its name, or nothing if it has
  /// none.
  static std::string writeShortest(Context& context, const CheckOptions& check, const Cause& cause,
                                   const std::string& folder, std::size_t number) {
    constexpr std::size_t mostReplayPages = 10;
    const VerifyReport& report = cause.shortest;
    // Each run of a game that hangs takes the whole timeout.
    if (number > mostReplayPages || isUnplayable(report.result.verdict) ||
        report.result.verdict == Verdict::Timeout || !os::isRegularFile(report.file))
      return "";
    std::string name = fmt::format("replay-{}.html", number);
    ComparedFiles one;
    one.paths = {report.file};
    ReplayPage page(check, std::move(one), os::joinPath(folder, name), true);
    page.announces = false;
    const std::optional<Error> error = errorFrom([&] { page.write(context); });
    if (!error) return name;
    context.console.note(error->in(report.file).message());
    return "";
  }

  ComparedFiles files_;
  std::string output_;
  bool overwrites_ = false;
  bool wantsCauses_ = false;
  CheckOptions check_;
};

}  // namespace

Subcommand reportCommand() {
  return {
      .name = "report",
      .summary =
          "Write a web page about a replay, about several that differ, or about many by cause",
      .examples = {"report game.rply -o game.html", "report mine.rply theirs.rply -o desync.html",
                   "report match/ -o desync.html", "report reports/ --as-recorded -o causes.html"},
      .create = createAction<Report>};
}

}  // namespace replay::cli
