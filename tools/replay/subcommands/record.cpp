#include <fmt/format.h>

#include <algorithm>

#include "cli/interrupt.h"
#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/output.h"
#include "cli/print/summary.h"
#include "cli/recording/ai_feed.h"
#include "cli/recording/listen_feed.h"
#include "cli/recording/load_check.h"
#include "cli/recording/nes_movie.h"
#include "cli/recording/new_game.h"
#include "cli/recording/recording.h"
#include "cli/recording/script_feed.h"
#include "cli/subcommand.h"
#include "core/limits.h"
#include "core/text.h"
#include "edit/continuation.h"
#include "hosts/libretro/emulator.h"
#include "hosts/libretro/nes_movie.h"
#include "os/file.h"
#include "os/paths.h"
#include "replay/reader.h"
#include "sim/states.h"
#include "suite/suite.h"

namespace replay::cli {
namespace {

constexpr std::int64_t defaultTicks = 1200;

std::size_t countAis(std::span<const std::string> sources) {
  std::size_t count = 0;
  while (std::ranges::find(sources, fmt::format("ai{}", count + 1)) != sources.end()) ++count;
  return count;
}

class Record final : public Action {
 public:
  void declare(Arguments& arguments) override {
    output_.declareWithoutFormat(arguments);
    arguments.number("--ticks", ticks_, 0, limits::ticks,
                     "How many ticks to play (default: the script's, or 1200)");
    arguments.text("--script", "FILE", scriptPath_, "Commands in the text form, or any replay");
    game_.declare(arguments);
    ai_.declare(arguments);
    listen_.declare(arguments);
    arguments.flag("--realtime", realtime_, "Keep to the game's tick rate");
    arguments.text("--resume", "FILE", resumePath_, "Copy this replay, and play on from its end");
    arguments.text("--start", "FILE", startPath_, "Start from a saved game, or a replay's end");
    from_.declare(arguments, "--from", "With either of those: the first tick to play anew");
    arguments.text("--saves", "FOLDER", savesFolder_, "Write the games that are saved to here");
    arguments.number("--hash-bits", options_.hashBits, 8, 64, "Bits of each hash (default: 32)");
    arguments.number("--hash-interval", options_.hashInterval, 0, limits::ticks,
                     "Ticks between hashes (default: 1)");
    arguments.number("--keyframe-interval", options_.keyframeInterval, 0, limits::ticks,
                     "Ticks between keyframes (default: 300)");
    arguments.flag("--history", options_.history,
                   "Also store what changes in the state in each tick");
    keepLast_.declare(arguments, "--keep-last",
                      "Keep only the last T to twice T, in ticks or game time such as 5:00");
    modelOptions_.declare(arguments);
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    checkOptions();
    const Exit status = context.onInput(output_.path, [&] { return record(context); });
    continuation_.reset();
    model_.reset();
    Interrupt::passOn();
    return status;
  }

 private:
  [[nodiscard]] const std::string& earlierPath() const {
    return resumePath_.empty() ? startPath_ : resumePath_;
  }

  [[nodiscard]] bool writesToPipe() const {
    return output_.path == "-" || os::isSpecialFile(output_.path);
  }

  void checkOptions() const {
    const auto refuse = [](const std::string& problem) {
      throw Error(ErrorCode::BadInput, problem);
    };
    if (!resumePath_.empty() && !startPath_.empty()) refuse("give --resume or --start, not both");
    if (earlierPath().empty() && from_.isGiven())
      refuse("--from needs a replay; add --resume FILE");
    if (!earlierPath().empty() && game_.changesWorld()) {
      refuse("a game that goes on keeps its set-up; leave out --seed, --config and --workers");
    }
    if (writesToPipe() && output_.write.compression != Compression::Fast)
      refuse("--compression packs a finished file, which a pipe cannot take; record to a file");
    if (!listen_.address && !listen_.seats.empty())
      refuse("--peer needs a port; add --listen PORT");
    if (const Format* format = formatOfPath(output_.path); format && format->name != "rply") {
      refuse(output_.path + ": a recording is a .rply file; record to one, then `convert` it");
    }
  }

  Exit record(Context& context) {
    output_.prepare(context);
    Exit status = earlierPath().empty() ? startAfresh(context) : startFromEarlier(context);
    const Tick first = continuation_ ? continuation_->nextTick() : header_.firstTick;
    const Tick end = ticks_ ? first + *ticks_ : script_ ? script_->end() : first + defaultTicks;
    if (end < first) {
      throw Error(ErrorCode::BadInput, scriptPath_,
                  fmt::format("it ends before tick {}, where the game goes "
                              "on; raise its ticks, or give --ticks",
                              first.value));
    }
    if (script_) status = worse(status, noteUnusedScript(context, *script_, first, end));
    AiFeed ais(
        *model_, header_, ai_,
        script_ ? 0 : std::max<std::size_t>(earlier_ ? countAis(earlier_->sources()) : 0, 1));
    if (resumePath_.empty()) header_.sources = ais.sources();
    std::optional<ListenFeed> peers;
    if (listen_.address) {
      peers.emplace(listen_, header_.model.commandSchema, ais.sources(), context.console);
    }

    Recorder recorder = createRecorder();
    if (!script_ && !peers && !earlier_ && !keepLast_.isGiven()) ais.playsAloneWith = options_;
    if (!resumePath_.empty()) continuation_->copyTo(recorder);
    std::vector<std::string> spared = context.inputs;
    spared.push_back(output_.path);
    SavedGames saves(savesFolder_, output_.write.overwrite, std::move(spared));
    Recording recording{header_, *model_, recorder, saves, {&ais}, realtime_ || peers};
    if (peers) recording.feeds.insert(recording.feeds.begin(), &*peers);
    if (script_) recording.feeds.insert(recording.feeds.begin(), &*script_);
    LoadCheck loadCheck(*model_, createTwin_, options_.keepLastTicks);
    if (keepLast_.isGiven()) recording.feeds.push_back(&loadCheck);
    if (const auto broken = recording.run(context.console, end)) throw broken->at(output_.path);
    if (script_ && script_->rejected() > 0) {
      context.console.note(fmt::format("{}: the game rejected {}, the first at {}", scriptPath_,
                                       counted(script_->rejected(), "command"),
                                       script_->firstRejection()));
    }
    if (auto file = recorder.reopen()) {
      Reader written(std::move(file));
      printWritten(context, written.name(), written);
    }
    return status;
  }

  void createModel(const ModelFinder& finder, const ModelFactory& factory) {
    model_ = factory.create();
    createTwin_ = [finder, factory] {
      return (factory.sharesProcess ? factory : finder.inNewProcess(factory.name)).create();
    };
  }

  Exit startAfresh(Context& context) {
    const ModelFinder finder = modelOptions_.finderForNewGame(context);
    const ModelFactory factory = finder.chosenOrDefault();
    if (const auto suite = modelOptions_.name.empty() ? SuiteFile::find() : std::nullopt) {
      context.console.note(fmt::format("recording {}; for the game of {}, name it with --model",
                                       factory.name, *suite));
    }
    createModel(finder, factory);
    openScript(context);
    if (script_ && script_->header().startState && game_.changesWorld()) {
      throw Error(ErrorCode::BadInput, scriptPath_,
                  "it starts from a stored state, which would replace the set-up; leave out "
                  "--seed, --config and --workers, or use the whole replay as the script");
    }
    header_ = game_.start(*model_, script_ ? script_->header() : Header(), scriptIsMovie_);
    if (factory.name.starts_with(libretro::prefix)) {
      libretro::requireStableHashes(*model_, factory, header_.config);
    }
    return Exit::Fine;
  }

  Exit startFromEarlier(Context& context) {
    earlier_ = input_.openSeekable(context, earlierPath());
    const ModelFinder finder = modelOptions_.finder(context);
    createModel(finder, finder.require(*earlier_));
    openScript(context);
    Continuation& continuation =
        continuation_.emplace(*earlier_, *model_, from_.tickIn(*earlier_), modelOptions_.playback);
    if (!resumePath_.empty()) {
      header_ = continuation.resume();
      for (const auto& [key, value] : game_.metadata) header_.metadata[key] = value;
    } else if (const std::optional<Header> saved = continuation.asSavedGame()) {
      header_ = game_.start(*model_, *saved);
    } else {
      throw Error(ErrorCode::Unsupported,
                  "the model cannot save; use --resume in place of --start");
    }
    return context.noteIfIncomplete(earlier_->name(), continuation.isWhole());
  }

  void openScript(Context& context) {
    if (scriptPath_.empty()) return;
    const ModelInfo model = model_->info();
    const std::string rom = modelOptions_.playback.forceModel ? "" : modelOptions_.content;
    auto script = readScript(scriptPath_, input_.with(context), model);
    scriptIsMovie_ = libretro::isNesMovieFor(script->header(), model);
    if (scriptIsMovie_) script = fitMovie(std::move(script), model, rom, context.console);
    script_.emplace(std::move(script), model);
    if (!script_->isEmpty()) return;
    const std::string problem = scriptPath_ + ": the script is empty";
    if (!ticks_) {
      throw Error(ErrorCode::BadInput, problem + "; add commands to it, or give --ticks");
    }
    context.console.note(problem);
  }

  Exit noteUnusedScript(Context& context, ScriptFeed& script, Tick first, Tick end) const {
    if (const std::int64_t unused = script.commandsOutside(first, end); unused > 0) {
      context.console.note(fmt::format("{}: left out {} outside ticks {} to {}", scriptPath_,
                                       counted(unused, "command"), first.value, end.value - 1));
    }
    return context.noteIfIncomplete(scriptPath_, script.isComplete());
  }

  [[nodiscard]] std::int64_t ticksToKeep() const {
    const std::int64_t ticks = keepLast_.lengthInTicks(header_.model.tickRate);
    if (ticks == 0)
      throw Error(ErrorCode::BadInput, "--keep-last would keep nothing; give at least one tick");
    if (writesToPipe()) {
      throw Error(ErrorCode::BadInput,
                  "--keep-last cannot take old ticks back from a pipe; record to a file");
    }
    if (!model_->loadsExactly() || !model_->save()) {
      throw Error(ErrorCode::Unsupported,
                  "--keep-last needs a game that can save and load exactly, since the file has to "
                  "start from a save");
    }
    return ticks;
  }

  Recorder createRecorder() {
    options_.compression = output_.write.compression;
    options_.overwrite = output_.write.overwrite;
    options_.waitsForKeyframes = !realtime_ && !listen_.address;
    if (keepLast_.isGiven()) options_.keepLastTicks = ticksToKeep();
    if (options_.history && !viewOf(*model_)) {
      throw Error(ErrorCode::Unsupported,
                  "--history needs a game that has a save or a view; give it one");
    }
    if (output_.path == "-") return {os::standardOutput(), header_, options_};
    return {output_.path, header_, options_};
  }

  OutputOptions output_;
  std::optional<std::int64_t> ticks_;
  std::string scriptPath_;
  std::string resumePath_;
  std::string startPath_;
  std::string savesFolder_;
  Moment from_;
  Moment keepLast_;
  NewGame game_;
  AiChoice ai_;
  ListenChoice listen_;
  bool realtime_ = false;
  RecorderOptions options_;
  ModelOptions modelOptions_;
  InputOptions input_;

  std::unique_ptr<Model> model_;
  std::function<std::unique_ptr<Model>()> createTwin_;
  std::unique_ptr<RecordReader> earlier_;
  std::optional<Continuation> continuation_;
  std::optional<ScriptFeed> script_;
  bool scriptIsMovie_ = false;
  Header header_;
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
