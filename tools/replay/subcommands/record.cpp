#include <fmt/format.h>

#include "cli/interrupt.h"
#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/new_game.h"
#include "cli/options/output.h"
#include "cli/print/summary.h"
#include "cli/subcommand.h"
#include "core/limits.h"
#include "record/record.h"
#include "replay/reader.h"
#include "suite/suite.h"

namespace replay::cli {
namespace {

class Record final : public Action {
 public:
  void declare(Arguments& arguments) override {
    output_.declareWithoutFormat(arguments);
    arguments.number("--ticks", request_.ticks, 0, limits::ticks,
                     "How many ticks to play (default: the script's, or 1200)");
    arguments.text("--script", "FILE", request_.script, "Commands in the text form, or any replay");
    declareNewGame(arguments, request_.game);
    arguments.number("--ai", request_.aiCount, 0, AiLineup::mostAis,
                     "How many AI players (default: 1 without a script)");
    arguments.list("--ai-style", "NAME", request_.aiStyles,
                   "How they play; repeat it to mix styles");
    arguments.list("--ai-for", "SOURCE", request_.aiSeats, "Let an AI take this player's seat");
    ListenOptions& listen = request_.listen;
    arguments.add("--listen", "[HOST:]PORT",
                  "Take commands over TCP, in real time (host: 127.0.0.1)",
                  [&](const std::string& given) { listen.address = os::Address::parse(given); });
    arguments
        .add("--peer", "NAME[=TOKEN]", "Who may send them; may be repeated (default: p1)",
             [&](const std::string& given) { listen.addSeat(given); })
        .repeats = true;
    arguments.flag("--realtime", request_.realtime, "Keep to the game's tick rate");
    arguments.text("--resume", "FILE", resumePath_, "Copy this replay, and play on from its end");
    arguments.text("--start", "FILE", startPath_, "Start from a saved game, or a replay's end");
    declareMoment(arguments, "--from", request_.from,
                  "With either of those: the first tick to play anew");
    arguments.text("--saves", "FOLDER", request_.saves, "Write the games that are saved to here");
    RecorderOptions& options = request_.options;
    arguments.number("--hash-bits", options.hashBits, 8, 64, "Bits of each hash (default: 32)");
    arguments.number("--hash-interval", options.hashInterval, 0, limits::ticks,
                     "Ticks between hashes (default: 1)");
    arguments.number("--keyframe-interval", options.keyframeInterval, 0, limits::ticks,
                     "Ticks between keyframes (default: 300)");
    arguments.flag("--history", history_, "Also store what changes in the state in each tick");
    arguments.flag("--no-history", noHistory_, "Do not store that for a described state");
    declareMoment(arguments, "--keep-last", request_.keepLast,
                  "Keep only the last T to twice T, in ticks or game time such as 5:00");
    model_.declare(arguments);
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    request_.output = output_.path;
    checkOptions();
    const Exit status = context.onInput(output_.path, [&] { return recordAndPrint(context); });
    Interrupt::passOn();
    return status;
  }

 private:
  [[nodiscard]] std::string earlierPath() const { return resumePath_ + startPath_; }

  void checkOptions() const {
    const auto refuse = [](const char* problem) { throw Error(ErrorCode::BadInput, problem); };
    if (history_ && noHistory_) refuse("give --history or --no-history, not both");
    if (!resumePath_.empty() && !startPath_.empty()) refuse("give --resume or --start, not both");
    if (earlierPath().empty() && request_.from.isGiven())
      refuse("--from needs a replay; add --resume FILE");
    if (!earlierPath().empty() && request_.game.changesWorld())
      refuse("a game that goes on keeps its set-up; leave out --seed, --config and --workers");
    if (request_.writesToPipe() && output_.write.compression != Compression::Fast)
      refuse("--compression packs a finished file, which a pipe cannot take; record to a file");
    if (!request_.listen.address && !request_.listen.seats.empty())
      refuse("--peer needs a port; add --listen PORT");
    requireRecordingName(output_.path);
  }

  Exit recordAndPrint(Context& context) {
    output_.prepare(context);
    const auto earlier =
        earlierPath().empty() ? nullptr : input_.openSeekable(context, earlierPath());
    const ModelFinder models = earlier ? model_.finder(context) : model_.finderForNewGame(context);
    if (const auto suite = !earlier && model_.name.empty() ? SuiteFile::find() : std::nullopt) {
      context.console.note(fmt::format("recording {}; for the game of {}, name it with --model",
                                       models.chosenOrDefault().name, *suite));
    }
    request_.options.compression = output_.write.compression;
    request_.options.overwrite = output_.write.overwrite;
    if (history_ || noHistory_) request_.options.history = history_;
    request_.earlier = earlier.get();
    request_.copiesEarlier = !resumePath_.empty();
    request_.playback = model_.playback;
    request_.scriptOptions = input_.with(context);
    request_.inputs = context.inputs;
    request_.note = [&](const Message& note) { context.console.note(note); };
    // Until the first tick there is nothing to finish, so Ctrl-C may end the program at once.
    std::optional<Interrupt> interrupt;
    request_.onProgress = [&](std::int64_t played, std::int64_t total) {
      context.console.progress(played, total, "ticks");
    };
    request_.goOn = [&] {
      if (!interrupt) interrupt.emplace();
      return !Interrupt::wasAsked();
    };
    RecordResult result = record(request_, models);
    interrupt.reset();
    for (const std::string& input : result.cutOffInputs) context.noteIfIncomplete(input, false);
    if (result.written) {
      Reader written(std::move(result.written));
      printWritten(context, written.name(), inspectReplay(written));
    }
    return result.cutOffInputs.empty() && !result.leftOutPredicted ? Exit::Fine : Exit::Lossy;
  }

  RecordRequest request_;
  bool history_ = false;
  bool noHistory_ = false;
  OutputOptions output_;
  std::string resumePath_;
  std::string startPath_;
  ModelOptions model_;
  InputOptions input_;
};

}  // namespace

Subcommand recordCommand() {
  return {
      .name = "record",
      .summary = "Run a game and record it",
      .examples = {"record -o game.rply --seed 7 --ticks 6000 --ai 2",
                   "record -o game.rply --script orders.jsonl --config rules.json",
                   "record -o branch.rply --resume game.rply --from 1:30 --ticks 600",
                   "record -o match.rply --ticks 6000 --listen 7451 --ai 0 --peer p1 --peer p2"},
      .create = createAction<Record>};
}

}  // namespace replay::cli
