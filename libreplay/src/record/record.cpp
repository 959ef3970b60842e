#include "record/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "container/rollbacks.h"
#include "convert/formats.h"
#include "edit/continuation.h"
#include "hosts/libretro/emulator.h"
#include "os/paths.h"
#include "record/recipe.h"
#include "record/saved_games.h"
#include "record/script_feed.h"
#include "sim/states.h"

namespace replay {
namespace {

/// Waits after each tick until its game time has passed.
class RealTime final : public Feed {
 public:
  explicit RealTime(TickRate rate) : clock_({.model = {.tickRate = rate}}) {}

  void beforeTick(NextTick& next) override { clock_.pass({.microseconds = next.microseconds}); }
  void afterTick(Recorder& /*recorder*/, const StepOutput& /*output*/) override {
    std::this_thread::sleep_until(started_ + clock_.now());
  }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  GameClock clock_;
};

class Recording {
 public:
  Recording(const RecordRequest& request, const ModelFinder& models)
      : request_(request),
        models_(models),
        factory_(request.earlier != nullptr ? models.require(*request.earlier)
                                            : models.chosenOrDefault()),
        model_(factory_.create()) {
    if (!request.script.empty()) script_.emplace(request, model_->info(), models.content());
    request.earlier != nullptr ? startFromEarlier(*request.earlier) : startAfresh();
  }

  RecordResult run() {
    constexpr std::int64_t defaultTicks = 1200;
    const Tick first = continuation_ ? continuation_->nextTick() : header_.firstTick;
    const Tick end =
        script_ && !request_.ticks ? script_->end() : first + request_.ticks.value_or(defaultTicks);
    if (script_) script_->checkRange(first, end);
    if (script_ && !script_->isComplete()) result_.cutOffInputs.push_back(request_.script);
    const AiLineup lineup = chooseAis();
    AiPlayers ais(*model_, lineup.options(header_.seed));
    requireAis(ais.sources().size());
    if (!request_.copiesEarlier) header_.sources = ais.sources();
    std::optional<ListenFeed> peers;
    if (request_.listen.address) {
      peers.emplace(request_.listen, header_.model.commandSchema, ais.sources(), request_.note);
    }

    Recorder recorder = createRecorder();
    if (continuation_) continuation_->copyTo(recorder);
    if (isLive()) recorder.prepare(*model_);
    std::vector<std::string> spared = request_.inputs;
    spared.push_back(request_.output);
    SavedGames saves(header_, request_.saves, request_.options.overwrite, std::move(spared));
    RealTime pace(header_.model.tickRate);
    std::vector<Feed*> feeds = {script_ ? &*script_ : nullptr, peers ? &*peers : nullptr, &ais,
                                &saves, isLive() ? &pace : nullptr};
    std::erase(feeds, nullptr);

    bool hasWarned = false;
    const auto goOn = [&] {
      const Error* backlog = recorder.backlogCause();
      if (backlog != nullptr && !std::exchange(hasWarned, true)) request_.note(backlog->message());
      const std::int64_t played = recorder.nextTick() - first;
      if (isLive() || played % 64 == 0) request_.onProgress(played, end - first);
      return request_.goOn();
    };
    std::optional<Error> broken;
    try {
      broken = recordUntil(end, recorder, *model_, feeds, goOn);
    } catch (...) {
      recorder.noteCrash(currentException());
      throw;
    }
    const bool aisPlayedAlone =
        !script_ && !peers && !continuation_ && !request_.keepLast.isGiven();
    if (aisPlayedAlone && !ais.sources().empty() && recorder.nextTick() > first) {
      Recipe{lineup, request_.options}.attachTo(recorder, ais);
    }
    if (broken) recorder.noteCrash({.message = broken->problem().cause.text});
    recorder.finish(*model_);
    std::ranges::for_each(saves.notes(), request_.note);
    if (broken) {
      throw broken->followedBy("; the replay ends there, for `replay minimize` to shrink")
          .in(request_.output);
    }
    if (script_) script_->noteRejections();
    result_.written = recorder.reopen();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool isLive() const { return request_.realtime || request_.listen.address; }

  void startAfresh() {
    const Header base = script_ ? script_->header() : Header();
    if (base.startState && request_.game.changesWorld()) {
      throw Error(ErrorCode::BadInput, request_.script,
                  "it starts from a stored state, which would replace the set-up; leave out " +
                      Remedy::SetUp + ", or use the whole replay as the script");
    }
    header_ = request_.game.start(*model_, base, script_ && script_->isMovie());
    if (factory_.name.starts_with(libretro::prefix)) {
      libretro::requireStableHashes(*model_, factory_, header_.config);
    }
  }

  void startFromEarlier(RecordReader& earlier) {
    Continuation& continuation =
        continuation_.emplace(earlier, *model_, request_.from.tickIn(earlier), request_.playback);
    if (!continuation.isWhole()) result_.cutOffInputs.push_back(earlier.name());
    if (const std::optional<Tick> predicted = continuation.firstPredicted()) {
      const bool isDefault = !request_.from.isGiven();
      const bool isTaken = !request_.copiesEarlier && continuation.nextTick() > *predicted;
      result_.leftOutPredicted = isDefault && request_.copiesEarlier;
      if (isDefault || isTaken) {
        request_.note(earlier.name() + ": " + describePredicted(*predicted) +
                      (isTaken ? "; the new game starts from their outcome"
                               : "; the game goes on before them"));
      }
    }
    if (request_.copiesEarlier) {
      header_ = continuation.resume();
      for (const auto& [key, value] : request_.game.metadata) header_.metadata[key] = value;
    } else if (const std::optional<Header> saved = continuation.asSavedGame()) {
      header_ = NewGame{.metadata = request_.game.metadata}.start(*model_, *saved);
    } else {
      throw Error(ErrorCode::Unsupported,
                  Message(model_->loadsExactly() ? "the model cannot save; "
                                                 : "the model says that its load is inexact; ") +
                      Remedy::CopyEarlier);
    }
  }

  [[nodiscard]] AiLineup chooseAis() const {
    const std::size_t before = continuation_ ? AiLineup::countIn(request_.earlier->sources()) : 0;
    const std::size_t usual =
        script_ || !request_.aiSeats.empty() ? 0 : std::max<std::size_t>(before, 1);
    return {request_.aiCount.value_or(usual), request_.aiStyles, request_.aiSeats};
  }

  /// Checks that the AIs which play are enough for those that were asked for, and for their styles.
  void requireAis(std::size_t playing) const {
    if (playing < request_.aiCount.value_or(0) + request_.aiSeats.size()) {
      throw Error(ErrorCode::BadInput, "the model has no AI; " + Remedy::RecordWithoutAi);
    }
    if (playing < request_.aiStyles.size()) {
      throw Error(ErrorCode::BadInput, "no AI would play " + Remedy::AiStyle + " " +
                                           request_.aiStyles[playing] + "; raise " +
                                           Remedy::AiCount + ", or leave that style out");
    }
  }

  [[nodiscard]] std::int64_t ticksToKeep() const {
    const auto refuse = [](ErrorCode code, const char* problem) {
      throw Error(code, Message(Remedy::KeepLast) + problem);
    };
    const std::int64_t ticks = request_.keepLast.lengthInTicks(header_.model.tickRate);
    if (ticks == 0) refuse(ErrorCode::BadInput, " would keep nothing; give at least one tick");
    if (request_.writesToPipe()) {
      refuse(ErrorCode::BadInput, " cannot take old ticks back from a pipe; record to a file");
    }
    if (!model_->loadsExactly() || !model_->save()) {
      refuse(
          ErrorCode::Unsupported,
          " needs a game that can save and load exactly, since the file has to start from a save");
    }
    return ticks;
  }

  [[nodiscard]] Recorder createRecorder() const {
    RecorderOptions options = request_.options;
    options.createTwin = [this] {
      return (factory_.sharesProcess ? factory_ : models_.inNewProcess(factory_.name)).create();
    };
    options.notesSignals = true;
    options.waitsForKeyframes = !isLive();
    options.keepLastTicks = request_.keepLast.isGiven() ? ticksToKeep() : 0;
    if (options.history == true && !viewOf(*model_)) {
      throw Error(
          ErrorCode::Unsupported,
          Message(Remedy::History) + " needs a game that has a save or a view; give it one");
    }
    if (request_.output == "-") return {os::standardOutput(), header_, options};
    return {request_.output, header_, options};
  }

  const RecordRequest& request_;
  const ModelFinder& models_;
  ModelFactory factory_;
  std::unique_ptr<Model> model_;
  std::optional<ScriptFeed> script_;
  std::optional<Continuation> continuation_;
  Header header_;
  RecordResult result_;
};

}  // namespace

bool RecordRequest::writesToPipe() const { return output == "-" || os::isSpecialFile(output); }

void requireRecordingName(const std::string& path) {
  const Format* format = formatOfPath(path);
  if (format == nullptr || format->name == "rply") return;
  throw Error(ErrorCode::BadInput, path,
              "a recording is a .rply file; record to one, then `convert` it");
}

RecordResult record(const RecordRequest& request, const ModelFinder& models) {
  return Recording(request, models).run();
}

}  // namespace replay
