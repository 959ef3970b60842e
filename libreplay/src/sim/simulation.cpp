#include "sim/simulation.h"

#include "replay/error.h"
#include "sim/model_fit.h"
#include "sim/states.h"

namespace replay {

void Simulation::start(const PlaybackOptions& options) try {
  phase_ = Phase::Starting;
  if (!options.forceModel) requireFit(reader_.header().model, model_.info());
  startModel(model_, reader_.header(), options.config);
  resumeAt(reader_.header().firstTick - 1);
} catch (const Error& error) {
  // A crash is the game's, and has to read the same whichever replay met it.
  if (error.code() == ErrorCode::Crashed || error.code() == ErrorCode::Timeout) throw;
  throw error.in(reader_.name());
}

void Simulation::resumeAt(Tick tick) {
  tick_ = tick;
  records_.clear();
  output_.clear();
  hash_.reset();
  gaveState_ = false;
}

void Simulation::readBatch(Tick pauseAt) {
  if (watcher_ != nullptr) pauseAt = std::min(pauseAt, watcher_->nextPause());
  phase_ = Phase::Reading;
  records_.clear();
  inputs_.clear();
  position_ = 0;
  std::size_t sourceCount = reader_.sources().size();
  std::size_t count = 0;
  while (count < batchSize_) {
    const TickRecord* record = reader_.next();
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
        {record.tick, record.commands, reader_.sources().first(sourceCount), record.microseconds});
  }
  if (count > 1) model_.expect(inputs_);
}

}  // namespace replay
