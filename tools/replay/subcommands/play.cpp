#include "cli/interrupt.h"
#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/new_game.h"
#include "cli/options/output.h"
#include "cli/print/summary.h"
#include "cli/subcommand.h"
#include "core/limits.h"
#include "play/player.h"
#include "record/record.h"
#include "replay/reader.h"

namespace replay::cli {
namespace {

class Play final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_,
                   "A replay or tcp://HOST:PORT/TOKEN; without it, a new game");
    arguments
        .text("-o,--output", "FILE", choice_.output,
              "Where to record the game, or the first branch (default: a new name)")
        .isOutput = true;
    arguments.flag("--force", choice_.overwrites, "Replace a file that exists");
    arguments.flag("--demo", isDemo_, "Watch AIs play a new game");
    declareNewGame(arguments, game_);
    arguments.number("--ai", choice_.ais, 0, AiLineup::mostAis,
                     "How many AI players (default: 1; 2 in a demo)");
    arguments.text("--as", "SOURCE", choice_.player, "The name that you play under (default: p1)");
    arguments.text("--saves", "FOLDER", choice_.saves, "Write the games that are saved to here");
    arguments.text("--keys", "FILE", keysPath_, "Rebind keys, as in {\"z\": \"undo\"}");
    declareMoment(arguments, "--at", at_, "Start paused at this tick or game time of the replay");
    arguments.flag("--paused", options_.isPaused, "Start paused");
    arguments.number("--speed", options_.speed, 1, 1024, "How many times as fast (default: 1)");
    arguments.number("--ticks", ticks_, 0, limits::ticks, "Quit after this many ticks");
    modelOptions_.declare(arguments);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    checkOptions(context);
    const Exit status = play(context);
    Interrupt::passOn();
    return status;
  }

 private:
  void checkOptions(Context& context) const {
    const auto refuse = [](const std::string& problem) {
      throw Error(ErrorCode::BadInput, problem);
    };
    if (!path_.empty() && (isDemo_ || game_.changesWorld())) {
      refuse("a replay has its own game; leave out --demo, --seed, --config and --workers");
    }
    if (path_.empty() && at_.isGiven()) refuse("--at needs a replay; name one");
    if (choice_.output == "-")
      refuse("-: a recording is a .rply file; record to one, then `convert` it");
    requireRecordingName(choice_.output);
    OutputOptions{choice_.output, {.overwrite = choice_.overwrites}}.prepare(context);
    play::Terminal::require();
  }

  Exit play(Context& context) {
    std::unique_ptr<play::Arrivals> arrivals;
    std::unique_ptr<RecordReader> replay;
    if (!path_.empty() && input_.isLive(path_)) {
      if (at_.isGiven())
        throw Error(ErrorCode::BadInput, "a live replay is joined; leave out --at");
      arrivals = std::make_unique<play::Arrivals>(
          [&](spectate::GoOn goOn) { return input_.openLive(path_, std::move(goOn)); });
    } else if (!path_.empty()) {
      replay = input_.openSeekable(context, path_);
    }
    const RecordReader* watched = arrivals ? arrivals.get() : replay.get();
    const auto model =
        (watched != nullptr ? modelOptions_.finder(context).require(*watched)
                            : modelOptions_.finderForNewGame(context).chosenOrDefault())
            .create();
    const Header header = watched != nullptr ? watched->header() : game_.start(*model);
    if (!keysPath_.empty()) rebindKeys(header.model.commandSchema);

    const Interrupt interrupt;
    choice_.playback = modelOptions_.playback;
    play::Session session(*model, choice_);
    if (arrivals) {
      session.watchLive(std::move(arrivals));
    } else if (replay) {
      const std::optional<Tick> at = at_.tickIn(*replay);
      session.watch(std::move(replay));
      if (at) session.seek(*at);
      options_.isPaused = options_.isPaused || at;
    } else {
      session.startGame(header, !isDemo_);
    }
    if (ticks_) options_.lastTick = session.tick() + *ticks_;
    play::runInTerminal(session, *model, options_, [] { return !Interrupt::wasAsked(); });
    session.finish();
    return conclude(context, session);
  }

  void rebindKeys(const Schema& commandSchema) {
    const std::string text = os::readFileOrStandardInput(keysPath_);
    try {
      options_.keys.rebind(text, commandSchema);
    } catch (const Error& error) {
      throw error.in(keysPath_);
    }
  }

  static Exit conclude(Context& context, const play::Session& session) {
    for (const std::string& path : session.recordings()) {
      Reader written(path);
      printWritten(context, path, inspectReplay(written));
    }
    for (const std::string& note : session.saves().notes()) context.console.note(note);
    const Exit status = context.noteIfIncomplete(session.name(), !session.isCutOff());
    return session.fault() ? context.fail(session.name(), *session.fault()) : status;
  }

  std::string path_;
  std::string keysPath_;
  bool isDemo_ = false;
  TickOrTime at_;
  std::optional<std::int64_t> ticks_;
  play::SessionOptions choice_;
  play::PlayerOptions options_;
  NewGame game_;
  ModelOptions modelOptions_;
  InputOptions input_;
};

}  // namespace

Subcommand playCommand() {
  return {.name = "play",
          .summary = "Play a game, or watch, rewind and branch a replay, in the terminal",
          .examples = {"play --demo", "play -o mine.rply --seed 7", "play game.rply --at 1:30",
                       "play tcp://127.0.0.1:7450/TOKEN"},
          .create = createAction<Play>,
          .hasJson = false};
}

}  // namespace replay::cli
