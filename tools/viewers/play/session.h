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
  /// The model has been moved, so AIs have to be made anew. `sources` have played so far.
  virtual void seatAis(std::span<const std::string> sources, bool hasPlayer, Tick next) = 0;
  virtual void beforeTick(Recorder& recorder) = 0;
  virtual void afterTick(const Header& header, Tick tick, const StepOutput& output) = 0;
};

/// A game being played or watched, with no clock, keys or screen. A game that is recorded can be
/// rewound too: that plays its own file, and recording goes on once it is back at the end.
class Session {
 public:
  /// `source` is the name that the player's commands carry. It borrows `model` and `host`.
  Session(Model& model, PlaybackOptions options, std::string source, Host& host);

  // One of these comes first:
  /// The model has been started as `header` says.
  void startGame(const Header& header, bool hasPlayer);
  void watch(std::unique_ptr<RecordReader> seekable);
  void watchLive(std::unique_ptr<Arrivals> arrivals);

  /// Borrows those of `views` that are not null, and keeps them up to date.
  void show(std::vector<View*> views) {
    std::erase(views, nullptr);
    views_ = std::move(views);
  }

  /// False if there is no further tick, or none yet.
  bool step();
  /// Goes no further than the start or the end.
  void seek(Tick target);
  /// Branches into a new file, in which the player gives commands.
  void takeOver();
  /// For the next tick. Like mark(), it throws Error (BadInput) unless isPlaying().
  void issue(Bytes payload);
  void mark(const std::string& name);
  /// Takes note of what has arrived of a live replay.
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
  /// The latest, up to the current tick.
  [[nodiscard]] const std::deque<KeptCommand>& commands() const { return commands_; }
  /// The first sign that the model is at fault: a hash that differs, or a broken invariant.
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  void open(std::unique_ptr<RecordReader> replay);
  void lookBack();
  void resume();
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
  Arrivals* arrivals_ = nullptr;  // `replay_`, if that is live.
  bool isComplete_ = true;
  std::optional<Timeline> timeline_;

  std::optional<std::uint32_t> lastMicroseconds_;
  std::vector<TimedMarker> markers_;
  std::deque<KeptCommand> commands_;
  Tick commandsSince_;
  std::optional<Error> fault_;
};

}  // namespace replay::play
