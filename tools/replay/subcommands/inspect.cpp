#include "ops/inspect.h"

#include <fmt/format.h>

#include <mutex>

#include "cli/options/input.h"
#include "cli/options/moment.h"
#include "cli/options/workers.h"
#include "cli/print/causes.h"
#include "cli/print/review.h"
#include "cli/print/summary.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "container/crash_record.h"
#include "convert/jsonl/command_printer.h"
#include "core/text.h"
#include "jobs/in_order.h"
#include "ops/replay_filter.h"
#include "os/paths.h"
#include "replay/edit.h"
#include "spectate/followed_replay.h"

namespace replay::cli {
namespace {

enum class MatchOutput { Commands, Count, FileName, Causes };

class Inspect final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    declareOutput(arguments, "--commands", MatchOutput::Commands, "List the commands, one a line");
    declareOutput(arguments, "--count", MatchOutput::Count, "Only count them, for each replay");
    declareOutput(arguments, "--list", MatchOutput::FileName,
                  "Only name the replays that have one, or that --select chooses");
    declareOutput(arguments, "--causes", MatchOutput::Causes,
                  "Only a table of what ended the recordings, by version");
    arguments.add("--select", "EXPR",
                  "Only the replays for which it holds, such as 'version == \"1.2\"'",
                  [this](const std::string& text) { filter_.emplace(text); });
    arguments.flag("--review", reviews_,
                   "Commands, markers and the outcome, as lines for `git diff`");
    declareMoment(arguments, "--from", request_.from, "From this tick or game time on");
    declareMoment(arguments, "--to", request_.to, "Up to and including this one");
    arguments.list("--source", "NAME", request_.selection.sources,
                   "Only this source's; may be repeated");
    arguments.list("--kind", "NAME", request_.selection.kinds, "Only this kind; may be repeated");
    arguments.add("--where", "EXPR", "Only those for which it holds, such as 'move.x > 30'",
                  [this](const std::string& text) {
                    request_.selection.where = ParsedExpression::parse(text).text;
                  });
    arguments.number("-j,--jobs", threads_, 1, SharedState::mostWorkers,
                     "Replays to read at once (default: one for each core)");
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    selectsCommands_ = request_.from.isGiven() || request_.to.isGiven() ||
                       !request_.selection.where.empty() || !request_.selection.sources.empty() ||
                       !request_.selection.kinds.empty();
    if (output_ == MatchOutput::Causes && selectsCommands_)
      throw Error(ErrorCode::BadInput,
                  "--causes is about whole replays; choose those with --select");
    if (reviews_ && (output_ || selectsCommands_ || context.json))
      throw Error(ErrorCode::BadInput, "--review shows a whole replay as text; give it alone");
    const std::vector<InputFile> files = paths_.expand(context.console, input_.read);
    isBatch_ = paths_.isBatch();
    request_.stopsAtMatch = output_ == MatchOutput::FileName;
    const auto mayWait = [](const InputFile& file) { return !os::isRegularFile(file.path); };
    if (reviews_ || input_.follows || std::ranges::any_of(files, mayWait)) threads_ = 1;
    runInOrder(files.size(), threads_, [&](std::size_t index, const HandOver& handOver) {
      const std::string& path = files[index].path;
      const auto error = errorFrom([&] { inspect(context, path, handOver); });
      if (error)
        handOver([&, error] {
          status_ = worse(status_, context.fail(path, path == "-" ? *error : error->in(path)));
        });
    });
    if (filter_) filter_->requireKnownFields();
    printCausesOfEndings(context);
    // In JSON commands, a field that one replay lacks may be in the next.
    if (mistake_ && !isExpressionSound_) throw Error(*mistake_);
    if (!request_.selection.where.empty() && !output_ && !context.json && status_ == Exit::Fine)
      context.console.note("that sums up the commands that match; --commands lists them");
    return status_;
  }

 private:
  void declareOutput(Arguments& arguments, std::string_view name, MatchOutput output,
                     std::string_view help) {
    arguments.add(name, "", help, [this, output](const std::string& /*none*/) {
      if (output_.value_or(MatchOutput::Commands) != MatchOutput::Commands && output_ != output)
        throw Error(ErrorCode::BadInput, "give --count, --list or --causes, not both");
      output_ = output;
    });
  }

  std::unique_ptr<RecordReader> open(Context& context, const std::string& path,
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

  /// Null if there is no more to do: the replay is not selected, or was only to be named or
  /// counted.
  std::unique_ptr<RecordReader> openIfSelected(Context& context, const std::string& path,
                                               const HandOver& handOver) {
    const bool wantsCauses = output_ == MatchOutput::Causes;
    if (!filter_ && !wantsCauses) return open(context, path, handOver);
    const bool wantsName = output_ == MatchOutput::FileName && !selectsCommands_;
    const bool canReopen = os::isRegularFile(path) && !input_.isLive(path);
    auto reader = open(context, path, handOver);
    if (!canReopen) reader = makeSeekable(std::move(reader));
    const VerifyReport facts = unplayedReport(path, *reader);
    if (filter_) {
      const std::scoped_lock lock(filterMutex_);
      if (!filter_->accepts(reader->header(), facts)) return nullptr;
    }
    if (wantsName) handOver([&] { printTotal(context, path, 1); });
    if (wantsCauses) handOver([this, facts] { ended_.push_back(facts); });
    if (wantsName || wantsCauses) return nullptr;
    if (canReopen) return open(context, path, handOver);
    rewound(*reader);
    return reader;
  }

  void printCausesOfEndings(Context& context) {
    if (output_ != MatchOutput::Causes) {
      const std::vector<Cause> causes = endings_.causes();
      const auto isCrash = [](const Cause& cause) {
        return cause.shortest.recordedCrash.has_value();
      };
      if (std::ranges::none_of(causes, isCrash)) return;
      context.console.line("");
      return printCauses(context.console, causes);
    }
    const std::vector<Cause> causes = groupByCause(ended_);
    if (!context.json) return printCauses(context.console, causes);
    for (const VerifyReport& facts : ended_) {
      context.console.json([&](Members& out) {
        out.addPath("file", facts.file).add("recordedVersion", facts.versions.recorded);
        out.add("ticks", facts.result.ticks).add("complete", facts.result.complete);
        out.addIfSet("crash", facts.recordedCrash).addIfSet("group", facts.group);
      });
    }
  }

  /// This runs on any thread. What it hands over runs on the main one.
  void inspect(Context& context, const std::string& path, const HandOver& handOver) {
    const auto reader = openIfSelected(context, path, handOver);
    if (!reader) return;
    if (!output_ && !context.json) {
      handOver([&] {
        if (std::exchange(hasPrinted_, true)) context.console.line("");
      });
    }
    SearchResult search;
    if (reviews_) {
      if (isBatch_) context.console.line(path, Tone::Heading);
      printForReview(context.console, *reader);
      search.complete = reader->ending().complete;
    } else if (output_ == MatchOutput::Commands) {
      search = listCommands(context, path, *reader, handOver);
    } else if (output_) {
      search = searchCommands(*reader, request_);
      handOver([&, matches = search.matches] { printTotal(context, path, matches); });
    } else {
      InspectResult summary = inspectReplay(*reader, request_);
      if (const auto* followed = dynamic_cast<const spectate::FollowedReplay*>(reader.get()))
        summary.addFactsOf(followed->current());
      search = {summary.commands, summary.expression, summary.complete};
      if (isBatch_ && !context.json) {
        VerifyReport facts = unplayedReport(path, summary.header, summary.ticks, reader->ending());
        handOver([this, facts] { endings_.add(facts); });
      }
      handOver([&, own = std::move(summary)] { printSummary(context, path, own); });
    }
    if (const std::optional<Tick> tick = search.firstPredictedMatch) {
      handOver([&, text = reader->name() + ": " + describePredicted(*tick)] {
        context.console.note(text);
      });
    }
    handOver([&, isComplete = search.complete, name = reader->name(), check = search.expression] {
      status_ = worse(status_, context.noteIfIncomplete(name, isComplete));
      if (check.mistake && !mistake_) mistake_ = check.mistake;
      isExpressionSound_ = isExpressionSound_ || (check.wasTested && !check.mistake);
    });
  }

  SearchResult listCommands(Context& context, const std::string& path, RecordReader& reader,
                            const HandOver& handOver) const {
    const Schema& schema = reader.header().model.commandSchema;
    CommandPrinter printer(schema);
    ValueTexts textOf;
    JsonWriter json;
    Members(json.beginObject()).addPath("file", path);
    const std::string prefix = !isBatch_      ? ""
                               : context.json ? json.text() + ","
                                              : printable(path) + ": ";
    std::string lines;
    const auto flush = [&] {
      handOver([&context, text = std::exchange(lines, {})] { context.console.verbatim(text); });
    };
    work::Printed printed;
    InspectRequest request = request_;
    request.onMatch = [&](const TickRecord& record, std::size_t position,
                          const std::string& source) {
      const Bytes payload = record.commands[position].payload;
      const std::string* rejection = rejectionOf(record, position);
      const std::size_t before = lines.size();
      if (context.json) {
        json.clear();
        printer.print(json, record.tick, source, payload, rejection);
        lines.append(prefix).append(json.text(), isBatch_ ? 1 : 0);
      } else {
        lines += prefix;
        lines += printable(formatCommand(schema, record.tick, source, payload, rejection, textOf));
      }
      lines += '\n';
      printed.follow(record);
      printed.add(lines.size() - before);
      if (lines.size() >= 1 << 16) flush();
    };
    // Alone, the replay may be live, and whoever reads the lines must not have to wait.
    request.afterMatches = [&] {
      if (!isBatch_) flush();
    };
    SearchResult result;
    const std::optional<Error> error = errorFrom([&] { result = searchCommands(reader, request); });
    // The commands before a fault are still shown.
    flush();
    if (error) throw Error(*error);
    return result;
  }

  void printTotal(Context& context, const std::string& path, std::int64_t matches) const {
    const bool counts = output_ == MatchOutput::Count;
    if (!counts && matches == 0) return;
    if (!context.json) {
      return counts ? context.console.line(fmt::format("{}: {}", path, matches))
                    : context.console.path(path);
    }
    context.console.json([&](Members& out) {
      out.addPath("file", path);
      if (counts) out.add("commands", matches);
    });
  }

  InputPaths paths_;
  InputOptions input_;
  InspectRequest request_;
  std::optional<MatchOutput> output_;
  bool reviews_ = false;
  std::size_t threads_ = os::coreCount();
  std::optional<ReplayFilter> filter_;

  bool isBatch_ = false;
  bool selectsCommands_ = false;
  bool hasPrinted_ = false;
  std::mutex filterMutex_;
  std::vector<VerifyReport> ended_;  // For --causes.
  CauseTable endings_;               // For the table below many summaries.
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
                       "inspect reports/ --causes",
                       "inspect reports/ --list --select 'version == \"1.2\" and crashed'",
                       "inspect demo.lmp --commands --json"},
          .create = createAction<Inspect>};
}

}  // namespace replay::cli
