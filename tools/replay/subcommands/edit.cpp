#include "replay/edit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/output.h"
#include "cli/print/anonymity.h"
#include "cli/subcommand.h"
#include "core/limits.h"
#include "core/text.h"
#include "edit/expression.h"
#include "edit/rewrite_guard.h"
#include "verify/edit_evidence.h"

namespace replay::cli {
namespace {

/// Counts what is written.
struct Totals {
  std::int64_t ticks = 0;
  std::int64_t commands = 0;
  std::int64_t rejected = 0;
};

class Edit final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay; - is standard input").required = true;
    output_.declare(arguments);
    arguments.list("--drop-source", "NAME", options_.dropSources,
                   "Drop this source's commands; may be repeated");
    arguments.list("--drop-kind", "NAME", options_.dropKinds,
                   "Drop the commands of this kind; may be repeated");
    arguments.add("--drop-where", "EXPR", "Drop the commands for which it holds",
                  [this](const std::string& text) {
                    options_.dropWhere = ParsedExpression::parse(text).text;
                  });
    arguments.add("--shift", "N", "Move the commands N ticks later, or with -N earlier",
                  [this](const std::string& given) { parseShift(given); });
    from_.declare(arguments, "--from", "Shift only the commands from this tick or game time on");
    arguments.text("--append", "FILE", appendPath_, "Add this replay's commands after the end");
    arguments.flag("--anonymize", anonymizes_,
                   "Replace people's names, drop chat, and list the free text that is left");
    arguments.list("--keep", "PATH", privacy_.keep,
                   "With --anonymize, keep the free text at this place; may be repeated");
    arguments.list("--blank", "PATH", privacy_.blank,
                   "With --anonymize, remove the free text at this place; may be repeated");
    model_.declare(arguments);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    if (!anonymizes_ && (!privacy_.keep.empty() || !privacy_.blank.empty()))
      throw Error(ErrorCode::BadInput, "--keep and --blank are for --anonymize; add that");
    if (!editsCommands() && !anonymizes_) {
      throw Error(ErrorCode::BadInput,
                  "there is nothing to do; give --drop-source, --drop-kind, --drop-where, --shift, "
                  "--append or --anonymize");
    }
    if (from_.isGiven() && !hasShift_) {
      throw Error(ErrorCode::BadInput,
                  "--from says where a --shift begins; to cut a replay, use `replay truncate`");
    }
    if (path_ == "-" && appendPath_ == "-") {
      throw Error(ErrorCode::BadInput,
                  "standard input holds one replay; name a file for the other");
    }
    return context.onInput(path_, [&] { return editOne(context); });
  }

 private:
  void parseShift(const std::string& given) {
    const bool hasSign = given.starts_with('-') || given.starts_with('+');
    const auto ticks = parseNumber(given.substr(hasSign ? 1 : 0), 0, limits::ticks);
    options_.shift = static_cast<std::int64_t>(ticks) * (given.starts_with('-') ? -1 : 1);
    hasShift_ = true;
  }

  [[nodiscard]] bool editsCommands() const {
    return !options_.dropSources.empty() || !options_.dropKinds.empty() ||
           !options_.dropWhere.empty() || hasShift_ || !appendPath_.empty();
  }

  [[nodiscard]] std::optional<Tick> firstChangedTick() const {
    const std::optional<Tick> edited = edits_.firstChangedTick;
    const std::optional<Tick> renamed = anonymity_.firstChangedTick;
    return edited && renamed ? std::min(edited, renamed) : std::max(edited, renamed);
  }

  Exit editOne(Context& context) {
    output_.prepare(context);
    auto original =
        from_.isTime() ? input_.openSeekable(context, path_) : input_.open(context, path_);
    auto appended = appendPath_.empty() ? nullptr : input_.open(context, appendPath_);
    options_.shiftFrom = from_.tickIn(*original);
    std::optional<EditEvidence> evidence = evidenceFor(context, original->header());
    for (auto* each : {&original, &appended}) {
      if (evidence && *each) evidence->addOriginal(*(*each = makeSeekable(std::move(*each))));
    }
    RewriteGuard guard;
    RecordReader& guarded = guard.protect(*original);
    if (appended) options_.append = &guard.protect(*appended);
    const auto edited = replay::edit(guarded, options_, edits_);
    RecordReader& checked = guard.check(*edited);
    const auto result = finish(checked, evidence);
    const Totals totals = write(context, result ? guard.check(*result) : checked);
    print(context, totals);
    explain(context.console, totals);
    Exit status = context.noteLosses(original->name(), original->ending());
    if (appended) status = worse(status, context.noteLosses(appended->name(), appended->ending()));
    const std::vector<std::string> lost = guard.lost();
    if (!lost.empty()) context.console.note(output_.path + ": it lacks " + listOfLost(lost));
    // With no game to ask, the hashes that went may have been those that showed a difference.
    const bool mayHideDifference = guard.protectsHashes() && !wasPlayed_ &&
                                   (edits_.staleHashes > 0 || anonymity_.droppedOutcomes);
    const bool isWhole = lost.empty() && !mayHideDifference && anonymity_.unsettled.empty();
    return isWhole ? status : worse(status, Exit::Lossy);
  }

  std::optional<EditEvidence> evidenceFor(const Context& context, const Header& header) const {
    const ModelFinder models = model_.finder(context);
    const auto factory = header.startUnknown ? std::nullopt : models.find(header);
    if (!factory) return std::nullopt;
    return EditEvidence({*factory, models.inNewProcess(factory->name)}, model_.playback,
                        editsCommands() ? Counted::Contradictions : Counted::AllFailures);
  }

  /// Anonymises and re-simulates. Returns null if there is neither to do.
  std::unique_ptr<RecordReader> finish(RecordReader& edited,
                                       std::optional<EditEvidence>& evidence) {
    if (!evidence) return anonymizes_ ? anonymize(edited, anonymity_, privacy_) : nullptr;
    privacy_.resimulate = [&](RecordReader& changed) {
      // What changed, and whether the replay had history, is known only once it has been read.
      auto commands = scratchCopyOf(changed);
      wasPlayed_ = !commands->header().startUnknown && firstChangedTick();
      isRehashed_ = wasPlayed_ && evidence->difference().isOk();
      return wasPlayed_ ? evidence->restore(*commands, edits_.hadHistory) : std::move(commands);
    };
    auto result = makeSeekable(anonymizes_ ? anonymize(edited, anonymity_, privacy_)
                                           : privacy_.resimulate(edited));
    evidence->requireDifferenceIn(*result);
    return result;
  }

  Totals write(Context& context, RecordReader& result) const {
    Totals totals;
    const auto writer = output_.create(result.header(), result.tickCount(), &context.console);
    while (const TickRecord* record = result.next()) {
      ++totals.ticks;
      totals.commands += std::ssize(record->commands);
      totals.rejected += std::ssize(record->rejections);
      writer->write(*record);
    }
    writer->finish(result.ending());
    return totals;
  }

  void print(Context& context, const Totals& totals) const {
    const std::int64_t dropped = edits_.droppedCommands + anonymity_.droppedChat;
    if (!context.json) {
      context.console.line(fmt::format(
          "{}: {}, {}; {} dropped{}{}", output_.path, counted(totals.ticks, "tick"),
          counted(totals.commands, "command"), dropped,
          anonymizes_ ? fmt::format("; {} replaced", counted(anonymity_.people, "name")) : "",
          isRehashed_ ? "; new hashes" : ""));
      return;
    }
    JsonWriter out;
    out.beginObject().member("file", path_).member("output", output_.path);
    out.member("ticks", totals.ticks).member("commands", totals.commands);
    out.member("droppedCommands", dropped).member("firstChangedTick", firstChangedTick());
    out.member("rehashed", isRehashed_);
    if (anonymizes_) writeAnonymity(out, anonymity_);
    context.console.json(out.endObject());
  }

  void explain(Console& console, const Totals& totals) const {
    const auto note = [&](const std::string& text) { console.note(output_.path + ": " + text); };
    if (editsCommands() && !edits_.firstChangedTick) note("no command was dropped or moved");
    if (isRehashed_ && totals.rejected > edits_.rejectedCommands) {
      note(fmt::format("the game now rejects {} of its commands, where it rejected {}",
                       totals.rejected, edits_.rejectedCommands));
    }
    std::vector<std::string> stale;
    for (const auto& [count, noun] : {std::pair(edits_.staleHashes, "hash"),
                                      {edits_.staleKeyframes, "keyframe"},
                                      {edits_.staleRejections, "rejection"}}) {
      if (count > 0) stale.push_back(counted(count, noun));
    }
    if (wasPlayed_ && !isRehashed_) {
      note("it still fails on the game, so it got no new hashes");
    } else if (!isRehashed_ && anonymity_.droppedOutcomes) {
      note(
          fmt::format("dropped its hashes, keyframes and rejections, stale from tick {} on; only "
                      "the game's --model makes new ones",
                      firstChangedTick().value_or(Tick()).value));
    } else if (!isRehashed_ && !stale.empty()) {
      note(fmt::format("dropped {}, stale from tick {} on; only the game's --model makes new ones",
                       fmt::join(stale, " and "), edits_.firstChangedTick.value_or(Tick()).value));
    }
    explainAnonymity(console, output_.path, anonymity_);
  }

  std::string path_;
  std::string appendPath_;
  EditOptions options_;
  bool hasShift_ = false;
  Moment from_;
  bool anonymizes_ = false;
  AnonymizeOptions privacy_;
  OutputOptions output_;
  ModelOptions model_;
  InputOptions input_;

  EditReport edits_;
  AnonymizeReport anonymity_;
  bool wasPlayed_ = false;  // Whether the game was given the changed commands.
  bool isRehashed_ = false;
};

}  // namespace

Subcommand editCommand() {
  return {.name = "edit",
          .summary = "Write a changed copy: drop, shift or append commands, or remove names",
          .examples = {"edit game.rply -o quiet.rply --drop-source ai2 --drop-kind chat",
                       "edit game.rply -o late.rply --shift 5 --from 1:30",
                       "edit match.w3g -o public.w3g --anonymize",
                       "edit bug.rply -o public.rply --anonymize --keep state --blank config.host"},
          .create = createAction<Edit>};
}

}  // namespace replay::cli
