#include <fmt/format.h>

#include <algorithm>

#include "cli/options/checking.h"
#include "cli/print/result.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "edit/filter_reader.h"
#include "edit/rewrite_guard.h"
#include "jobs/in_place.h"
#include "jobs/report.h"
#include "replay/edit.h"
#include "suite/recipe.h"

namespace replay::cli {
namespace {

class Rerecord final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments.flag("--dry-run", check_.job.output.isDryRun,
                   "Say what would change, and write nothing");
    arguments.flag("--force", options_.replacesEdits,
                   "Also where people have added to its ticks, or changed its commands");
    check_.declare(arguments, SuiteOptions::Lookup::InFolders);
  }

  Exit run(Context& context) override {
    const std::vector<InputFile> files = check_.withoutQuarantined(context, paths_);
    check_.prepare(context, files);
    const Suite* suite = check_.suite.find();
    options_.playback = check_.model.playback;
    options_.isLean = suite != nullptr && suite->file().isLean;
    Exit status = Exit::Fine;
    for (std::size_t index = 0; index < files.size(); ++index) {
      const std::string& path = files[index].path;
      status = worse(status, context.onInput(path, [&] { return renew(context, index, path); }));
    }
    if (recorded_ == 0 && status == Exit::Fine) {
      throw Error(ErrorCode::BadInput, "no replay could be recorded anew: each was left alone");
    }
    return status;
  }

 private:
  Exit renew(Context& context, std::size_t index, const std::string& path) try {
    const os::FileStamp before = os::stampOf(path);
    const auto old = makeSeekable(check_.open(context, index));
    const auto findBuild = [&] {
      const ModelFinder models = check_.model.finder(context);
      const ModelFactory hosted = models.inNewProcess(models.require(*old).name);
      return Build{hosted, hosted};
    };
    options_.expectations = check_.job.inputs[index].expectations;
    const Rerecording result = rerecord(*old, findBuild, options_);
    if (!result.replay) return leaveAlone(context, path, result);
    options_.waitsForClock = false;
    InPlace(check_.job, index, before).write(*result.replay, skipToEnding(*old));
    ++recorded_;
    print(context, path, result);
    if (result.lost.empty()) return Exit::Fine;
    context.console.note(fmt::format("{}: it loses {}, which people had put in the old game", path,
                                     listOfLost(result.lost)));
    return Exit::Lossy;
  } catch (const Error& error) {
    throw error.in(path);
  }

  static std::string reasonFor(const Rerecording& result) {
    if (result.outcome == Rerecording::Outcome::NoRecipe)
      return "it has no recipe; only a whole game that `replay record` gave to AIs alone has one";
    if (result.outcome == Rerecording::Outcome::Refused)
      return "the new game " + formatHeadline(result.refusal);
    if (result.lost.empty()) return "its commands were changed; --force gives those up";
    return fmt::format("it would lose {}; --force gives up such bookmarks and notes",
                       listOfLost(result.lost));
  }

  Exit leaveAlone(Context& context, const std::string& path, const Rerecording& result) const {
    const std::string reason = reasonFor(result);
    const bool isRefused = result.outcome == Rerecording::Outcome::Refused;
    if (!isRefused && std::ranges::count(paths_.paths, path) > 0)
      throw Error(ErrorCode::BadInput, reason);
    JsonWriter out;
    out.beginObject().member("file", path).member("written", false).member("reason", reason);
    context.json ? context.console.json(out.endObject())
                 : context.console.line(fmt::format("{}: left alone: {}", path, reason));
    return isRefused ? Exit::Failed : Exit::Fine;
  }

  void print(Context& context, const std::string& path, const Rerecording& result) const {
    const bool isWritten = !check_.job.output.isDryRun;
    if (context.json) {
      JsonWriter out;
      out.beginObject().member("file", path).member("written", isWritten);
      writeShare(out, "rejectedBefore", result.before);
      writeShare(out, "rejectedNow", result.now);
      context.console.json(out.endObject());
      return;
    }
    context.console.line(
        fmt::format("{}: {} anew: {}, {} rejected; it had {}, {} rejected", path,
                    isWritten ? "recorded" : "would be recorded",
                    counted(result.now.commands, "command"), formatPercent(result.now.fraction()),
                    result.before.commands, formatPercent(result.before.fraction())),
        Tone::Good);
  }

  InputPaths paths_;
  CheckOptions check_;
  RerecordOptions options_;
  std::size_t recorded_ = 0;
};

}  // namespace

Subcommand rerecordCommand() {
  return {.name = "rerecord",
          .summary = "Let the AIs play a replay's game anew, under today's rules",
          .examples = {"rerecord replays/worn.rply", "rerecord --dry-run"},
          .create = createAction<Rerecord>};
}

}  // namespace replay::cli
