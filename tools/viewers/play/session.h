#pragma once

#include <deque>

#include "core/commands.h"
#include "edit/game_clock.h"
#include "play/arrivals.h"
#include "play/view.h"
#include "replay/timeline.h"

namespace replay::play {

/// What a session needs from the program around it.
class Host {
 public:
  virtual ~Host() = default;
  /// Creates the file for a new game, or for a branch of the replay called `original`.
  virtual std::pair<std::string, Recorder> record(const Header& header,
                                                  const std::string& original) = 0;
  /// Creates the AIs. It is called again whenever the model has jumped to another state, as the old
  /// AIs' plans no longer fit. `sources` are those that have played so far.
  virtual void seatAis(std::span<const std::string> sources, bool hasPlayer, Tick next) = 0;
  virtual void beforeTick(Recorder& recorder) = 0;
  virtual void afterTick(const Header& header, Tick tick, const StepOutput& output) = 0;
};

/// A game being played or watched. It knows nothing of clocks, keys or the screen. Rewinding a game
/// that is being recorded plays back its own file; recording resumes on reaching the end again.
class Session {
 public:
  /// `source` is the name that the player's commands carry. It borrows `model` and `host`.
  Session(Model& model, PlaybackOptions options, std::string source, Host& host);

  // Call one of the next three functions before any other.
  /// Starts recording. The model must already be started as `header` describes.
  void startGame(const Header& header, bool hasPlayer);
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
  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] Tick start() const { return header_.firstTick - 1; }
  [[nodiscard]] Tick tick() const;
  [[nodiscard]] Tick lastTick() const;
  [[nodiscard]] GameTime tickLength() const;
  [[nodiscard]] bool isRecording() const { return !timeline_; }
  [[nodiscard]] bool isPlaying() const { return isRecording() && hasPlayer_; }
  [[nodiscard]] bool isArriving() const { return arrivals_ != nullptr && !arrivals_->hasEnded(); }
  [[nodiscard]] bool isCutOff() const;
  [[nodiscard]] const std::vector<TimedMarker>& markers() const { return markers_; }
  /// The most recent commands, up to the current tick.
  [[nodiscard]] const std::deque<KeptCommand>& commands() const { return commands_; }
  /// The first sign that the model is at fault: a hash that differs, or a broken invariant.
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  void open(std::unique_ptr<RecordReader> replay);
  void openOwnRecording();
  void resumeRecording();
  void moveTo(Tick target);
  bool replayTick();
  void recordTick();
  void finishRecording();
  void note(const TickRecord& record, std::span<const std::string> sources);
  void requirePlaying() const;

  Model& model_;
  PlaybackOptions options_;
  std::string source_;
  Host& host_;
  std::vector<View*> views_;

  std::string name_;
  Header header_;
  std::optional<Recorder> recorder_;
  bool hasPlayer_ = false;
  std::vector<Buffer> issued_;
  std::unique_ptr<RecordReader> replay_;
  Arrivals* arrivals_ = nullptr;  // Points to `replay_` if that is live; otherwise null.
  bool isComplete_ = true;
  std::optional<Timeline> timeline_;

  std::optional<std::uint32_t> lastMicroseconds_;
  std::vector<TimedMarker> markers_;
  std::deque<KeptCommand> commands_;
  Tick commandsSince_;  // `commands_` holds every command after this tick.
  std::optional<Error> fault_;
};

}  // namespace replay::play
