#include "cli/pages/replay_report.h"

#include <fmt/format.h>

#include "cli/pages/sharing.h"
#include "cli/print/remedies.h"
#include "cli/print/result.h"
#include "core/text.h"
#include "edit/ask_game.h"
#include "ops/verify/explainer.h"
#include "ops/verify/verify.h"
#include "replay/edit.h"
#include "report/match_finding.h"
#include "report/page.h"

namespace replay::cli {
namespace {

class ReplayPage {
 public:
  ReplayPage(CheckOptions check, ComparedFiles files, PageFile output)
      : files_(std::move(files)),
        pathA_(files_.paths.front()),
        output_(std::move(output)),
        check_(std::move(check)) {}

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
      if (output_.announces)
        status = worse(status, context.noteIfIncomplete(replay->name(), isComplete));
    }
    RecordReader* second = replays.size() == 2 ? replays[1] : nullptr;
    const report::Page page = report::pageFor(sidesOf(finding, *replays[0], second), finding);
    if (!page.drawNote.empty()) context.console.note(page.drawNote);
    output_.write(context, page.html, pathA_, finding.headline);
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
      if (output_.announces)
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
  PageFile output_;
  CheckOptions check_;
  std::optional<Batch> batch_;
  std::vector<std::unique_ptr<RecordReader>> opened_;  // The replays, unless they are a match.
  std::optional<report::Build> thisBuild_;
  std::optional<report::Build> otherBuild_;
  bool isBetweenBuilds_ = false;
};

}  // namespace

Exit writeReplayReport(Context& context, const CheckOptions& check, ComparedFiles files,
                       const PageFile& output) {
  return ReplayPage(check, std::move(files), output).write(context);
}

}  // namespace replay::cli
