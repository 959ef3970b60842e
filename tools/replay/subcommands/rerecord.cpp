#include <fmt/format.h>

#include "cli/options/checking.h"
#include "cli/print/batch.h"
#include "cli/print/result.h"
#include "cli/subcommand.h"
#include "core/name_index.h"
#include "core/text.h"
#include "edit/rewrite_guard.h"
#include "ops/rerecord.h"
#include "ops/result_members.h"

namespace replay::cli {
namespace {

class Rerecord final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments.flag("--dry-run", request_.isDryRun, "Say what would change, and write nothing");
    arguments.flag("--force", request_.replacesEdits,
                   "Also where people have added to its ticks, or changed its commands");
    check_.declare(arguments, SuiteChoice::Lookup::InFolders);
  }

  Exit run(Context& context) override {
    named_.assign(paths_.paths);
    const Batch batch =
        check_.plan(context, check_.select(context, paths_, Quarantined::OnlyIfNamed));
    BatchPrinter printer{context, batch.files.size()};
    const auto report = [&](const std::string& path, const Rerecording& result) {
      return result.outcome == Rerecording::Outcome::Recorded ? renewed(context, path, result)
                                                              : leaveAlone(context, path, result);
    };
    rerecordReplays(batch, request_, printer.listener<Rerecording>(report));
    if (recorded_ == 0 && printer.status == Exit::Fine) {
      throw Error(ErrorCode::BadInput, "no replay could be recorded anew: each was left alone");
    }
    return printer.status;
  }

 private:
  Exit renewed(Context& context, const std::string& path, const Rerecording& result) {
    ++recorded_;
    print(context, path, result);
    if (result.lost.empty()) return Exit::Fine;
    context.console.note(fmt::format("{}: it loses {}, which people had put in the old game", path,
                                     listOfLost(result.lost)));
    return Exit::Lossy;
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
    if (!isRefused && named_.contains(path)) throw Error(ErrorCode::BadInput, reason);
    const auto list = [&](Members& members) {
      members.add("file", path).add("written", false).add("reason", reason);
    };
    context.json ? context.console.json(list)
                 : context.console.line(fmt::format("{}: left alone: {}", path, reason));
    return isRefused ? Exit::Failed : Exit::Fine;
  }

  void print(Context& context, const std::string& path, const Rerecording& result) const {
    const bool isWritten = !request_.isDryRun;
    if (context.json) {
      return context.console.json([&](Members& members) {
        members.add("file", path).add("written", isWritten);
        members.add("rejectedBefore", result.before).add("rejectedNow", result.now);
      });
    }
    context.console.line(
        fmt::format("{}: {} anew: {}, {} rejected; it had {}, {} rejected", path,
                    isWritten ? "recorded" : "would be recorded",
                    counted(result.now.commands, "command"), formatPercent(result.now.fraction()),
                    result.before.commands, formatPercent(result.before.fraction())),
        Tone::Good);
  }

  InputPaths paths_;
  NameIndex named_;
  CheckOptions check_;
  RerecordRequest request_;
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
