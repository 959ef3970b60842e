#include <mutex>

#include "cli/options/input.h"
#include "cli/options/moment.h"
#include "cli/options/workers.h"
#include "cli/print/matches.h"
#include "cli/print/review.h"
#include "cli/print/summary.h"
#include "cli/subcommand.h"
#include "jobs/in_order.h"
#include "os/paths.h"
#include "replay/edit.h"

namespace replay::cli {
namespace {

class Inspect final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    declareOutput(arguments, "--commands", MatchOutput::Commands, "List the commands, one a line");
    declareOutput(arguments, "--count", MatchOutput::Count, "Only count them, for each replay");
    declareOutput(arguments, "--list", MatchOutput::FileName,
                  "Only name the replays that have one");
    arguments.flag("--review", reviews_,
                   "Commands, markers and the outcome, as lines for `git diff`");
    from_.declare(arguments, "--from", "From this tick or game time on");
    to_.declare(arguments, "--to", "Up to and including this one");
    arguments.list("--source", "NAME", selection_.sources, "Only this source's; may be repeated");
    arguments.list("--kind", "NAME", selection_.kinds, "Only this kind; may be repeated");
    arguments.add(
        "--where", "EXPR", "Only those for which it holds, such as 'move.x > 30'",
        [this](const std::string& text) { selection_.where = ParsedExpression::parse(text).text; });
    arguments.number("-j,--jobs", threads_, 1, SharedState::mostWorkers,
                     "Replays to read at once (default: one for each core)");
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    const bool selects = output_ || from_.isGiven() || to_.isGiven() || !selection_.where.empty() ||
                         !selection_.sources.empty() || !selection_.kinds.empty();
    if (reviews_ && (selects || context.json))
      throw Error(ErrorCode::BadInput, "--review shows a whole replay as text; give it alone");
    const std::vector<InputFile> files = paths_.expand(context.console, input_.read);
    isBatch_ = paths_.isBatch();
    const auto mayWait = [](const InputFile& file) { return !os::isRegularFile(file.path); };
    if (reviews_ || input_.follows || std::ranges::any_of(files, mayWait)) threads_ = 1;
    runInOrder(files.size(), threads_, [&](std::size_t index, const HandOver& handOver) {
      const std::string& path = files[index].path;
      if (index > 0 && !output_ && !context.json) handOver([&] { context.console.line(""); });
      const auto error = errorFrom([&] { inspect(context, path, handOver); });
      if (error)
        handOver([&, error] { status_ = worse(status_, context.fail(path, error->in(path))); });
    });
    // In JSON commands, a field that one replay lacks may be in the next.
    if (mistake_ && !isExpressionSound_) throw Error(*mistake_);
    if (!selection_.where.empty() && !output_ && !context.json && status_ == Exit::Fine)
      context.console.note("that sums up the commands that match; --commands lists them");
    return status_;
  }

 private:
  void declareOutput(Arguments& arguments, std::string_view name, MatchOutput output,
                     std::string_view help) {
    arguments.add(name, "", help, [this, output](const std::string& /*none*/) {
      if (output_.value_or(MatchOutput::Commands) != MatchOutput::Commands && output_ != output)
        throw Error(ErrorCode::BadInput, "give --count or --list, not both");
      output_ = output;
    });
  }

  std::shared_ptr<RecordReader> open(Context& context, const std::string& path,
                                     const HandOver& handOver) {
    if (input_.isLive(path)) return input_.open(context, path);
    const ReadOptions shared = input_.with(context);
    ReadOptions options = shared;
    options.note = [&handOver, note = shared.note](const std::string& text) {
      handOver([note, text] { note(text); });
    };
    options.builtInModel = [this, describe = shared.builtInModel](std::string_view name) {
      // A game may have global state.
      const std::scoped_lock lock(modelMutex_);
      return describe(name);
    };
    return openReplay(path, options);
  }

  /// This runs on any thread. What it hands over runs on the main one.
  void inspect(Context& context, const std::string& path, const HandOver& handOver) {
    std::shared_ptr<RecordReader> reader = open(context, path, handOver);
    if ((from_.isTime() || to_.isTime()) && !reader->canSeek()) reader = scratchCopyOf(*reader);
    Selection selection = selection_;
    selection.from = from_.tickIn(*reader);
    selection.to = to_.tickIn(*reader);
    if (selection.from && selection.to && selection.from > selection.to) {
      throw Error(ErrorCode::BadInput, "--to is before --from; swap them");
    }
    Search search;
    if (reviews_) {
      if (isBatch_) context.console.line(path, Tone::Heading);
      printForReview(context.console, *reader);
    } else if (output_) {
      search = printMatches(context, *reader, selection, {*output_, path, isBatch_}, handOver);
    } else {
      const auto summary = std::make_shared<FullSummary>(*reader, selection);
      search.expression = summary->expression;
      handOver([&, reader, summary] { printSummary(context, path, *reader, *summary); });
    }
    const bool isComplete = search.stoppedEarly || reader->ending().complete;
    handOver([&, isComplete, name = reader->name(), check = search.expression] {
      status_ = worse(status_, context.noteIfIncomplete(name, isComplete));
      if (check.mistake && !mistake_) mistake_ = check.mistake;
      isExpressionSound_ = isExpressionSound_ || (check.wasTested && !check.mistake);
    });
  }

  InputPaths paths_;
  InputOptions input_;
  Moment from_;
  Moment to_;
  Selection selection_;
  std::optional<MatchOutput> output_;
  bool reviews_ = false;
  std::size_t threads_ = os::coreCount();

  bool isBatch_ = false;
  std::mutex modelMutex_;
  Exit status_ = Exit::Fine;
  std::optional<Error> mistake_;
  bool isExpressionSound_ = false;
};

}  // namespace

Subcommand inspectCommand() {
  return {.name = "inspect",
          .summary = "Summarise replays, or list and search their commands",
          .examples = {"inspect game.rply", "inspect game.rply --commands --from 1:30 --to 2:00",
                       "inspect replays/ --commands --where 'move.x > 30'",
                       "inspect matches/ --list --where 'chat.text contains \"gg\"'",
                       "inspect demo.lmp --commands --json"},
          .create = createAction<Inspect>};
}

}  // namespace replay::cli
