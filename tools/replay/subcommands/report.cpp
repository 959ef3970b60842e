#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/options/checking.h"
#include "cli/options/compared.h"
#include "cli/options/output.h"
#include "cli/print/remedies.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "edit/ask_game.h"
#include "ops/verify/explainer.h"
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

/// A folder of many games would give a page about two of them, chosen by chance.
void requireOneMatch(const MatchDiff& match) {
  std::size_t strays = 0;
  for (const Parting& parting : match.partings) {
    if (parting.cause == SplitCause::Setup) strays += match.groups[parting.groups[1]].size();
  }
  if (2 * strays < match.files.size()) return;
  throw Error(ErrorCode::BadInput,
              "these replays are not of one match, since their game, seed or config differs; name "
              "the files to compare");
}

class Report final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .list("FILE", "FILE", files_.paths,
              "A replay to verify; two to compare; or all the files of a match, or their folder")
        .required = true;
    arguments.text("-o,--output", "PAGE", output_, "The HTML file to write; - is standard output")
        .required = true;
    arguments.flag("--force", overwrites_, "Replace a file that exists");
    check_.declareAgainst(arguments, "Another build: show the fields at the tick where they part");
    check_.declare(arguments, SuiteChoice::Lookup::OnlyIfNamed);
    check_.input.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    files_.expand(context, check_.input);
    pathA_ = files_.paths.front();
    return context.onInput(pathA_, [&] { return write(context); });
  }

 private:
  Exit write(Context& context) {
    if (output_ == "-") {
      context.console.yieldStandardOutput();
    } else {
      OutputOptions{output_, {.overwrite = overwrites_}}.prepare(context);
    }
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
      status = worse(status, context.noteIfIncomplete(replay->name(), isComplete));
    }
    RecordReader* second = replays.size() == 2 ? replays[1] : nullptr;
    const report::Page page = report::pageFor(sidesOf(finding, *replays[0], second), finding);
    if (!page.drawNote.empty()) context.console.note(page.drawNote);
    const auto file =
        output_ == "-" ? os::standardOutput() : os::createAtomically(output_, overwrites_);
    file->write(asBytes(page.html));
    file->commit();

    if (context.json) {
      context.console.json([&](Members& members) {
        members.add("file", pathA_).add("output", output_).add("finding", finding.headline);
      });
    } else {
      context.console.line(
          fmt::format("{}: {}. {}", file->name(), formatSize(page.html.size()), finding.headline));
    }
    return status;
  }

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
    // One command may be the start of the other, so the longer one goes first.
    const auto [first, last] = std::minmax(batch_->job.model.name, batch_->job.otherBuild);
    return report::withoutCommand(report::withoutCommand(text, last), first);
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
      context.console.note(
          "its game is not built in; if you have a model of it, pass --model or --suite");
      return {.headline = "Not verified",
              .remarks = {"The game is not built in, and no --model was given."}};
    }
    const VerifyReport verified = explained(context, verifyFirstReplay(*batch_));
    isBetweenBuilds_ = verified.result.comparesBuilds;
    report::Finding finding = report::findingOf(verified.result, flagsFor);
    finding.leads = verified.leads;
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
    if (files_.hasFolder()) requireOneMatch(match);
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

}  // namespace

Subcommand reportCommand() {
  return {
      .name = "report",
      .summary = "Write one self-contained web page about a replay, or about several that differ",
      .examples = {"report game.rply -o game.html", "report mine.rply theirs.rply -o desync.html",
                   "report match/ -o desync.html"},
      .create = createAction<Report>};
}

}  // namespace replay::cli
