#include "ops/edit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/output.h"
#include "cli/subcommand.h"
#include "core/limits.h"
#include "core/text.h"
#include "edit/expression.h"
#include "edit/rewrite_guard.h"

namespace replay::cli {
namespace {

/// Says what was removed from `file`, and lists the places that still hold free text.
void explainAnonymity(Console& console, const std::string& file, const AnonymizeReport& report) {
  if (!report.removed.empty())
    console.note(fmt::format("{}: removed {}", file, fmt::join(report.removed, "; ")));
  if (report.unsettled.empty()) return;
  for (const FreeText& place : report.unsettled) {
    std::vector<std::string> held;
    held.reserve(place.examples.size());
    for (const std::string& example : place.examples) held.push_back('"' + example + '"');
    if (place.hasBytes) held.emplace_back("bytes that cannot be read");
    console.note(fmt::format("{}: {} holds {}{}", file, place.path, fmt::join(held, ", "),
                             place.hasMore ? " and more" : ""));
  }
  console.note(fmt::format(
      "{}: it is not anonymous yet, since free text is left in {}; settle each with --keep PATH or "
      "--blank PATH, and add --force to write it again",
      file, counted(report.unsettled.size(), "place")));
}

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
    declareMoment(arguments, "--from", from_,
                  "Shift only the commands from this tick or game time on");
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

  Exit editOne(Context& context) {
    output_.prepare(context);
    const auto original = input_.open(context, path_);
    const auto appended = appendPath_.empty() ? nullptr : input_.open(context, appendPath_);
    options_.append = appended.get();
    const EditRequest request{.commands = editsCommands() ? std::optional(options_) : std::nullopt,
                              .shiftFrom = from_,
                              .anonymize = anonymizes_ ? std::optional(privacy_) : std::nullopt,
                              .output = output_.path,
                              .write = output_.notingTo(context.console),
                              .playback = model_.playback};
    const EditResult result = editReplay(*original, request, model_.finder(context));
    print(context, result);
    explain(context.console, result);
    if (result.closedGap != 0) noteGap(context.console, *appended, result.closedGap);
    Exit status = context.noteLosses(original->name(), original->ending());
    if (appended) status = worse(status, context.noteLosses(appended->name(), appended->ending()));
    if (!result.lost.empty())
      context.console.note(output_.path + ": it lacks " + listOfLost(result.lost));
    return result.fallsShort() ? worse(status, Exit::Lossy) : status;
  }

  void print(Context& context, const EditResult& result) const {
    if (context.json) {
      return context.console.json([&](Members& out) {
        out.add("file", path_).add("output", output_.path).include(result);
      });
    }
    context.console.line(fmt::format(
        "{}: {}, {}; {} dropped{}{}", output_.path, counted(result.ticks, "tick"),
        counted(result.commands, "command"), result.droppedCommands(),
        result.anonymity ? fmt::format("; {} replaced", counted(result.anonymity->people, "name"))
                         : "",
        result.isRehashed ? "; new hashes" : ""));
  }

  void noteGap(Console& console, const RecordReader& appended, std::int64_t gap) const {
    const std::int64_t start = appended.header().firstTick.value;
    if (gap == options_.shift && from_.tick == Tick{start - gap}) return;
    const std::string moved = fmt::format("its tick {} has become tick {}", start, start - gap);
    console.note(
        gap > 0 ? fmt::format("{}: a gap of {} lay before it, so {}; to keep its numbers, add "
                              "--shift {} --from {}",
                              appended.name(), counted(gap, "tick"), moved, gap, start - gap)
                : fmt::format("{}: it starts {} before the first replay ends, so {}; to drop the "
                              "overlap, cut that one with `replay truncate --to {}`",
                              appended.name(), counted(-gap, "tick"), moved, start - 1));
  }

  void explain(Console& console, const EditResult& result) const {
    const EditReport& edits = result.edits;
    const auto note = [&](const std::string& text) { console.note(output_.path + ": " + text); };
    if (editsCommands() && !edits.firstChangedTick) note("no command was dropped or moved");
    if (result.isRehashed && result.rejected > edits.rejectedCommands) {
      note(fmt::format("the game now rejects {} of its commands, where it rejected {}",
                       result.rejected, edits.rejectedCommands));
    }
    std::vector<std::string> stale;
    for (const auto& [count, noun] : {std::pair(edits.staleHashes, "hash"),
                                      {edits.staleKeyframes, "keyframe"},
                                      {edits.staleRejections, "rejection"}}) {
      if (count > 0) stale.push_back(counted(count, noun));
    }
    if (result.wasPlayed && !result.isRehashed) {
      note("it still fails on the game, so it got no new hashes");
    } else if (!result.isRehashed && result.anonymity && result.anonymity->droppedOutcomes) {
      note(
          fmt::format("dropped its hashes, keyframes and rejections, stale from tick {} on; only "
                      "the game's --model makes new ones",
                      result.firstChangedTick().value_or(Tick()).value));
    } else if (!result.isRehashed && !stale.empty()) {
      note(fmt::format("dropped {}, stale from tick {} on; only the game's --model makes new ones",
                       fmt::join(stale, " and "), edits.firstChangedTick.value_or(Tick()).value));
    }
    if (result.anonymity) explainAnonymity(console, output_.path, *result.anonymity);
  }

  std::string path_;
  std::string appendPath_;
  EditOptions options_;
  bool hasShift_ = false;
  TickOrTime from_;
  bool anonymizes_ = false;
  AnonymizeOptions privacy_;
  OutputOptions output_;
  ModelOptions model_;
  InputOptions input_;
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
