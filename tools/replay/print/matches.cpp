#include "cli/print/matches.h"

#include <fmt/format.h>

#include <utility>

#include "cli/print/path.h"
#include "cli/print/words.h"
#include "convert/jsonl/command_printer.h"
#include "core/text.h"
#include "edit/filter_reader.h"

namespace replay::cli {
namespace {

class MatchPrinter {
 public:
  MatchPrinter(Context& context, RecordReader& reader, const Selection& selection,
               const MatchStyle& style, const HandOver& handOver)
      : context_(context),
        reader_(reader),
        selection_(selection),
        style_(style),
        handOver_(handOver),
        filter_(selection, reader),
        printer_(reader.header().model.commandSchema) {
    JsonWriter file;
    writePath(file.beginObject(), "file", style.file);
    if (style.namesFile) prefix_ = context.json ? file.text() + "," : printable(style.file) + ": ";
  }

  Search run() {
    std::optional<Error> error = errorFrom([&] { search(); });
    // The commands before a fault are still shown.
    flush();
    if (error) throw std::move(*error);
    const bool stoppedEarly = style_.output == MatchOutput::FileName && matches_ > 0;
    if (!stoppedEarly) filter_.checkSources();
    if (stoppedEarly || style_.output == MatchOutput::Count) printTotal();
    return {stoppedEarly ? ExpressionCheck{.wasTested = true} : filter_.checkExpression(),
            stoppedEarly};
  }

 private:
  void search() {
    const Tick first = reader_.header().firstTick;
    if (selection_.from > first && reader_.canSeek() && !filter_.needsEveryTick()) {
      reader_.seek(
          std::min(selection_.from.value_or(first), first + reader_.tickCount().value_or(0)));
    }
    while (const TickRecord* record = reader_.next()) {
      filter_.enter(*record);
      if (record->tick > selection_.to.value_or(record->tick) && reader_.canSeek()) {
        skipToEnding(reader_);
        return;
      }
      if (selection_.covers(record->tick)) searchTick(*record);
      if (style_.output == MatchOutput::FileName && matches_ > 0) return;
      // Alone, the replay may be live, and whoever reads the lines must not have to wait.
      if (lines_.size() >= (style_.namesFile ? 1 << 16 : 1)) flush();
    }
  }

  void searchTick(const TickRecord& record) try {
    for (std::size_t position = 0; position < record.commands.size(); ++position) {
      if (!filter_.accepts(position)) continue;
      ++matches_;
      if (style_.output == MatchOutput::Commands) addLine(record, position);
    }
  } catch (const Error& error) {
    throw error.at(record.tick).in(reader_.name());
  }

  void addLine(const TickRecord& record, std::size_t position) {
    const Command& command = record.commands[position];
    const std::string& source = reader_.sources()[command.source];
    const std::string* rejection = rejectionOf(record, position);
    if (context_.json) {
      json_.clear();
      printer_.print(json_, record.tick, source, command.payload, rejection);
      lines_.append(prefix_).append(json_.text(), prefix_.empty() ? 0 : 1);
    } else {
      lines_ += prefix_ + printable(formatCommand(reader_.header().model.commandSchema, record.tick,
                                                  source, command.payload, rejection));
    }
    lines_ += '\n';
  }

  void flush() {
    if (lines_.empty()) return;
    handOver_([&console = context_.console, lines = std::exchange(lines_, {})] {
      console.verbatim(lines);
    });
  }

  void printTotal() const {
    handOver_([&context = context_, style = style_, matches = matches_] {
      const bool counts = style.output == MatchOutput::Count;
      if (context.json) {
        JsonWriter out;
        writePath(out.beginObject(), "file", style.file);
        context.console.json((counts ? out.member("commands", matches) : out).endObject());
      } else if (counts) {
        context.console.line(fmt::format("{}: {}", style.file, matches));
      } else {
        printPath(context.console, style.file);
      }
    });
  }

  Context& context_;
  RecordReader& reader_;
  const Selection& selection_;
  const MatchStyle& style_;
  const HandOver& handOver_;
  CommandFilter filter_;
  CommandPrinter printer_;
  std::string prefix_;
  JsonWriter json_;
  std::string lines_;
  std::int64_t matches_ = 0;
};

}  // namespace

Search printMatches(Context& context, RecordReader& reader, const Selection& selection,
                    const MatchStyle& style, const HandOver& handOver) {
  return MatchPrinter(context, reader, selection, style, handOver).run();
}

}  // namespace replay::cli
