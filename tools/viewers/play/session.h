#pragma once

#include <deque>

#include "core/commands.h"
#include "edit/game_clock.h"
#include "play/arrivals.h"
#include "play/view.h"
#include "record/ai_players.h"
#include "record/saved_games.h"
#include "replay/timeline.h"

namespace replay::play {

struct SessionOptions {
  std::string output;  ///< Where the first recording goes. By default it gets a new name.
  bool overwrites = false;
  std::string player = "p1";  ///< The name that the player's commands carry.
  std::optional<std::size_t> ais;
  std::string saves;  ///< The folder for games that are saved from within the game.
  PlaybackOptions playback;
};

/// A game being played or watched. It knows nothing of clocks, keys or the screen. Rewinding a game
/// that is being recorded plays back its own file; recording resumes on reaching the end again.
class Session {
 public:
  /// It borrows `model`.
  Session(Model& model, SessionOptions options) : model_(model), options_(std::move(options)) {}

  // Call one of the next three functions before any other.
  /// Starts recording. The model must already be started as `header` describes.
  void startGame(Header header, bool hasPlayer);
  void watch(std::unique_ptr<RecordReader> seekable);
  void watchLive(std::unique_ptr<Arrivals> arrivals);

  /// Sets the views to notify after each step and seek. It borrows them, and skips null ones.
  void show(std::vector<View*> views) {
    std::erase(views, nullptr);
    views_ = std::move(views);
  }

  /// Plays one tick. Returns false at the end, or if the next live tick has not arrived yet.
  bool step();
  /// A `target` outside the replay is clamped to its start or end.
  void seek(Tick target);
  /// Branches into a new file, in which the player gives commands.
  void takeOver();
  /// Queues a command for the next tick. Like mark(), throws Error (BadInput) unless isPlaying().
  void issue(Bytes payload);
  void mark(const std::string& name);
  /// Collects the markers that have arrived from a live replay, and throws any error in receiving.
  void catchUp();
  /// Ends the recording, if there is one.
  void finish();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& source() const { return options_.player; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] Tick start() const { return header_.firstTick - 1; }
  [[nodiscard]] Tick tick() const;
  [[nodiscard]] Tick lastTick() const;
  [[nodiscard]] GameTime tickLength() const;
  [[nodiscard]] bool isRecording() const { return !timeline_; }
  [[nodiscard]] bool isPlaying() const { return isRecording() && hasPlayer_; }
  [[nodiscard]] bool isArriving() const { return arrivals_ != nullptr && !arrivals_->hasEnded(); }
  [[nodiscard]] bool isCutOff() const;
  /// Whether the commands of the current tick were never confirmed.
  [[nodiscard]] bool isPredicted() const { return firstPredicted_ && tick() >= *firstPredicted_; }
  [[nodiscard]] const std::vector<TimedMarker>& markers() const { return markers_; }
  /// The most recent commands, up to the current tick.
  [[nodiscard]] const std::deque<KeptCommand>& commands() const { return commands_; }
  /// The first sign that the model is at fault: a hash that differs, or a broken invariant.
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }
  /// The paths of the files that it has recorded.
  [[nodiscard]] const std::vector<std::string>& recordings() const { return recordings_; }
  [[nodiscard]] const SavedGames& saves() const { return saves_; }

 private:
  void open(std::unique_ptr<RecordReader> replay);
  void openOwnRecording();
  std::pair<std::string, Recorder> createRecorder(const Header& header);
  [[nodiscard]] std::optional<std::string> person() const;
  void seatAis(std::span<const std::string> sources);
  void resumeRecording();
  void moveTo(Tick target);
  bool replayTick();
  void recordTick();
  void finishRecording();
  void note(const TickRecord& record, std::span<const std::string> sources);
  void requirePlaying() const;

  Model& model_;
  SessionOptions options_;
  std::vector<View*> views_;

  std::string name_;
  Header header_;
  std::optional<Recorder> recorder_;
  bool hasPlayer_ = false;
  std::vector<Buffer> issued_;
  std::optional<AiPlayers> ais_;
  SavedGames saves_{header_, options_.saves};
  std::vector<std::string> recordings_;
  std::unique_ptr<RecordReader> replay_;
  Arrivals* arrivals_ = nullptr;  // Points to `replay_` if that is live; otherwise null.
  bool isComplete_ = true;
  std::optional<Tick> firstPredicted_;
  std::optional<Timeline> timeline_;

  std::optional<std::uint32_t> lastMicroseconds_;
  std::vector<TimedMarker> markers_;
  std::deque<KeptCommand> commands_;
  Tick commandsSince_;  // `commands_` holds every command after this tick.
  std::optional<Error> fault_;
};

}  // namespace replay::play
