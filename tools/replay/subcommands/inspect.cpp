#include "cli/options/input.h"
#include "cli/options/moment.h"
#include "cli/print/review.h"
#include "cli/print/summary.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "convert/jsonl/command_printer.h"
#include "replay/edit.h"

namespace replay::cli {
namespace {

class Inspect final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments.flag("--commands", listsCommands_, "List the commands, one a line");
    arguments.flag("--review", reviews_,
                   "Commands, markers and the outcome, as lines for `git diff`");
    from_.declare(arguments, "--from", "From this tick or game time on");
    to_.declare(arguments, "--to", "Up to and including this one");
    arguments.list("--source", "NAME", selection_.sources, "Only this source's; may be repeated");
    arguments.list("--kind", "NAME", selection_.kinds, "Only this kind; may be repeated");
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    const bool selects = listsCommands_ || from_.isGiven() || to_.isGiven() ||
                         !selection_.sources.empty() || !selection_.kinds.empty();
    if (reviews_ && (selects || context.json))
      throw Error(ErrorCode::BadInput, "--review shows a whole replay as text; give it alone");
    const std::vector<InputFile> files = paths_.expand(context.console, input_.read);
    Exit status = Exit::Fine;
    for (const InputFile& file : files) {
      if (!context.json && &file != files.data()) context.console.line("");
      if (!context.json && (listsCommands_ || reviews_) && files.size() > 1) {
        context.console.line(file.path, Tone::Heading);
      }
      status =
          worse(status, context.onInput(file.path, [&] { return inspect(context, file.path); }));
    }
    return status;
  }

 private:
  Exit inspect(Context& context, const std::string& path) {
    auto reader = input_.open(context, path);
    if (from_.isTime() || to_.isTime()) reader = makeSeekable(std::move(reader));
    selection_.from = from_.tickIn(*reader);
    selection_.to = to_.tickIn(*reader);
    if (selection_.from && selection_.to && selection_.from > selection_.to) {
      throw Error(ErrorCode::BadInput, "--to is before --from; swap them");
    }
    if (reviews_) {
      printForReview(context.console, *reader);
    } else if (listsCommands_) {
      listCommands(context, *reader);
    } else {
      printSummary(context, path, *reader, summarise(*reader, selection_));
    }
    return context.noteIfIncomplete(reader->name(), reader->ending().complete);
  }

  void listCommands(Context& context, RecordReader& reader) const {
    CommandFilter filter(selection_, reader);
    CommandPrinter printer(reader.header().model.commandSchema);
    const Tick first = reader.header().firstTick;
    if (selection_.from > first && reader.canSeek()) {
      reader.seek(
          std::min(selection_.from.value_or(first), first + reader.tickCount().value_or(0)));
    }
    while (const TickRecord* record = reader.next()) {
      if (selection_.covers(record->tick)) {
        listTick(context, reader, *record, filter, printer);
      } else if (reader.canSeek()) {
        skipToEnding(reader);
        break;
      }
    }
    filter.checkSources();
  }

  static void listTick(Context& context, const RecordReader& reader, const TickRecord& record,
                       CommandFilter& filter, CommandPrinter& printer) try {
    JsonWriter out;
    for (std::size_t position = 0; position < record.commands.size(); ++position) {
      const Command& command = record.commands[position];
      if (!filter.accepts(command)) continue;
      const std::string& source = reader.sources()[command.source];
      const std::string* rejection = rejectionOf(record, position);
      if (context.json) {
        printer.print(out, record.tick, source, command.payload, rejection);
        context.console.json(out);
      } else {
        context.console.line(formatCommand(reader.header().model.commandSchema, record.tick, source,
                                           command.payload, rejection));
      }
    }
  } catch (const Error& error) {
    throw error.at(reader.name() + ": tick " + std::to_string(record.tick.value));
  }

  InputPaths paths_;
  InputOptions input_;
  Moment from_;
  Moment to_;
  Selection selection_;
  bool listsCommands_ = false;
  bool reviews_ = false;
};

}  // namespace

Subcommand inspectCommand() {
  return {.name = "inspect",
          .summary = "Summarise replays, or list their commands",
          .examples = {"inspect game.rply", "inspect game.rply --commands --from 1:30 --to 2:00",
                       "inspect demo.lmp --commands --json"},
          .create = createAction<Inspect>};
}

}  // namespace replay::cli
