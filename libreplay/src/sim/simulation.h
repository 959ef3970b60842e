#pragma once

#include <cstdint>
#include <vector>

#include "container/hashes.h"
#include "container/tick_buffer.h"
#include "replay/playback.h"

namespace replay {

/// A tick that no replay reaches.
constexpr Tick never{INT64_MAX};

class RollbackPlayer;
class Simulation;

inline PlaybackOptions withoutRollbacks(PlaybackOptions options) {
  options.rollbacks = Rollbacks::None;
  return options;
}

/// Is shown every tick that a Simulation plays.
class StepWatcher {
 public:
  virtual ~StepWatcher() = default;
  /// The next tick at which it will ask the model for its state.
  [[nodiscard]] virtual Tick nextPause() const = 0;
  virtual void afterStep(Simulation& simulation) = 0;
};

/// Steps a model through a replay's commands. Playback and every check are built on it. It compares
/// nothing: see Comparison. It borrows the reader and the model.
class Simulation {
 public:
  /// What it was doing last, which tells whose fault an exception is.
  enum class Phase { Starting, Reading, Playing };

  Simulation(RecordReader& reader, Model& model, StepWatcher* watcher = nullptr);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// Starts the model as the replay's header says. Throws Error (Incompatible).
  void start(const PlaybackOptions& options);
  /// Call this after moving the reader and giving the model its state at `tick`.
  void resumeAt(Tick tick);

  /// Plays the next tick, and returns its record; null at the end. A model in another process is
  /// sent ticks in batches, so its state can be asked for only at `pauseAt`, at any tick after
  /// that, and at a tick with a keyframe. Any rollbacks come before the tick.
  const TickRecord* step(Tick pauseAt) {
    if (player_ != nullptr) return stepWithRollbacks();
    if (batchSize_ > 1 && !isAhead()) readBatch(pauseAt);
    if (skip() == nullptr) return nullptr;
    play();
    return record_;
  }
  /// Does the rollbacks of the next step() now, so that it plays only the tick itself.
  void rollBack();
  /// Returns the next tick's record without playing it.
  const TickRecord* skip() {
    phase_ = Phase::Reading;
    if (isAhead()) {
      sources_ = inputs_[position_].sources;
      return record_ = records_[position_++];
    }
    record_ = reader_->next();
    if (record_ == nullptr) phase_ = Phase::Playing;
    sources_ = reader_->sources();
    return record_;
  }

  /// Asks the model at most once a tick.
  std::uint64_t hash() { return hash_ ? *hash_ : hash_.emplace(model_.hash()); }
  /// The state that this tick's hash has read, if that is a described one. A model in another
  /// process that has given it also gives it for each tick of the batch that follows.
  std::optional<Bytes> describedState() {
    const std::optional<Bytes> state = hash_ ? model_.describedState() : std::nullopt;
    gaveState_ = state.has_value();
    return state;
  }
  GameHash gameHash() { return {hash(), output_.hashDigest}; }
  /// Whether the model has been sent ticks after the current one.
  [[nodiscard]] bool isAhead() const { return position_ < records_.size(); }

  [[nodiscard]] Model& model() const { return model_; }
  [[nodiscard]] Phase phase() const { return phase_; }
  /// The tick that the model played last.
  [[nodiscard]] Tick tick() const { return tick_; }
  [[nodiscard]] const StepOutput& output() const { return output_; }
  /// The record that was read last, even if the model then threw.
  [[nodiscard]] const TickRecord* record() const { return record_; }
  [[nodiscard]] std::span<const std::string> sources() const { return sources_; }

  /// The loads since the start.
  [[nodiscard]] std::int64_t rollbacks() const;
  /// The tick of the discarded play that has just thrown, or has broken the output's invariant.
  [[nodiscard]] std::optional<Tick> discardedTick() const { return discardedTick_; }
  /// The first tick whose rollbacks the replay holds only in part.
  [[nodiscard]] std::optional<Tick> firstWithMissingPlays() const { return firstWithMissingPlays_; }

  /// At every tick with history, the state can be had from describedState() or else from the model.
  bool pausesAtHistory = false;

 private:
  void readBatch(Tick pauseAt);
  const TickRecord* stepWithRollbacks();
  void play() {
    phase_ = Phase::Playing;
    tick_ = record_->tick;
    hash_.reset();
    gaveState_ = false;
    output_.clear();
    model_.step({tick_, record_->commands, sources_, record_->microseconds}, output_);
    if (watcher_ != nullptr) watcher_->afterStep(*this);
  }

  RecordReader& replay_;
  RecordReader* reader_ = &replay_;  // Or else the mispredictor.
  Model& model_;
  StepWatcher* watcher_;
  std::size_t batchSize_;
  Phase phase_ = Phase::Starting;
  Tick tick_;
  const TickRecord* record_ = nullptr;
  std::span<const std::string> sources_;
  StepOutput output_;
  std::optional<std::uint64_t> hash_;
  bool gaveState_ = false;

  std::vector<TickBuffer> batch_;
  std::vector<const TickRecord*> records_;  // Those of the batch.
  std::vector<StepInput> inputs_;
  std::size_t position_ = 0;  // Of the batch's next tick.

  PlaybackOptions options_;
  std::unique_ptr<RollbackPlayer> player_;  // Null if there are no rollbacks.
  std::unique_ptr<RecordReader> mispredictor_;
  bool hasRolledBack_ = false;  // The record has been read, and is yet to be played.
  std::optional<Tick> discardedTick_;
  std::optional<Tick> firstWithMissingPlays_;
};

}  // namespace replay
