#include "sim/simulation.h"

#include <utility>

#include "replay/error.h"
#include "sim/mispredictor.h"
#include "sim/model_fit.h"
#include "sim/rollback_player.h"
#include "sim/states.h"

namespace replay {

Simulation::Simulation(RecordReader& reader, Model& model, StepWatcher* watcher)
    : replay_(reader),
      model_(model),
      watcher_(watcher),
      batchSize_(model.lookahead()),
      tick_(reader.header().firstTick - 1) {}

Simulation::~Simulation() = default;

void Simulation::start(const PlaybackOptions& options) try {
  phase_ = Phase::Starting;
  if (!options.forceModel) requireFit(replay_.header().model, model_.info());
  startModel(model_, replay_.header(), options.config);
  if (options.rollbacks == Rollbacks::Mispredicted && !model_.loadsExactly()) {
    throw Error(ErrorCode::Incompatible,
                "the model says that its load is not exact, so it cannot be rolled back");
  }
  options_ = options;
  player_ =
      options.rollbacks == Rollbacks::None ? nullptr : std::make_unique<RollbackPlayer>(model_);
  firstWithMissingPlays_.reset();
  resumeAt(replay_.header().firstTick - 1);
} catch (const Error& error) {
  // A crash is the game's, and has to read the same whichever replay met it.
  if (error.code() == ErrorCode::Crashed || error.code() == ErrorCode::Timeout) throw;
  throw error.in(replay_.name());
}

void Simulation::resumeAt(Tick tick) {
  tick_ = tick;
  records_.clear();
  output_.clear();
  hash_.reset();
  gaveState_ = hasRolledBack_ = false;
  mispredictor_ =
      options_.rollbacks == Rollbacks::Mispredicted ? mispredicted(replay_, options_) : nullptr;
  reader_ = mispredictor_ ? mispredictor_.get() : &replay_;
}

std::int64_t Simulation::rollbacks() const { return player_ ? player_->loads : 0; }

void Simulation::rollBack() {
  if (!player_ || std::exchange(hasRolledBack_, true)) return;
  discardedTick_.reset();
  player_->brokenInvariant.reset();
  if (skip() == nullptr || !record_->rollbacks) return;
  const Tick tick = record_->tick;
  DiscardedPlays plays;
  try {
    plays = DiscardedPlays::decode(*record_->rollbacks, tick);
  } catch (const Error& error) {
    throw error.at(tick).in(replay_.name());
  }
  if (plays.lacksSteps && !firstWithMissingPlays_) firstWithMissingPlays_ = tick;
  phase_ = Phase::Playing;
  // A failure in the plays counts as one of the tick that they come before.
  const Tick last = std::exchange(tick_, tick);
  hash_.reset();
  try {
    if (player_->play(plays, tick, sources_.first(sources_.size() - record_->joined.size()))) {
      tick_ = last;
      return;
    }
  } catch (...) {
    discardedTick_ = player_->playing;
    throw;
  }
  phase_ = Phase::Starting;
  throw Error(ErrorCode::Incompatible, replay_.name(),
              "the model cannot save and load, so it cannot be rolled back; give it both");
}

// A save or a load may come between any two ticks, so these are not sent in batches.
const TickRecord* Simulation::stepWithRollbacks() {
  rollBack();
  hasRolledBack_ = false;
  if (record_ == nullptr) return nullptr;
  play();
  // Made-up commands may well break an invariant. What a real peer played must not.
  if (player_->brokenInvariant && options_.rollbacks == Rollbacks::AsPlayed)
    std::tie(output_.brokenInvariant, discardedTick_) = *player_->brokenInvariant;
  return record_;
}

void Simulation::readBatch(Tick pauseAt) {
  if (watcher_ != nullptr) pauseAt = std::min(pauseAt, watcher_->nextPause());
  phase_ = Phase::Reading;
  records_.clear();
  inputs_.clear();
  position_ = 0;
  std::size_t sourceCount = reader_->sources().size();
  std::size_t count = 0;
  while (count < batchSize_) {
    const TickRecord* record = reader_->next();
    if (record == nullptr) break;
    if (count == batch_.size()) batch_.emplace_back();
    batch_[count++].assign(*record);
    const bool needsView =
        pausesAtHistory && record->history && (!gaveState_ || defaultHashOf(*record) == nullptr);
    if (record->tick >= pauseAt || record->keyframe != nullptr || needsView) break;
  }
  for (TickBuffer& tick : std::span(batch_).first(count)) {
    const TickRecord& record = tick.record();
    sourceCount += record.joined.size();
    records_.push_back(&record);
    inputs_.push_back(
        {record.tick, record.commands, reader_->sources().first(sourceCount), record.microseconds});
  }
  if (count > 1) model_.expect(inputs_);
}

}  // namespace replay
