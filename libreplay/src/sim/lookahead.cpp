#include "sim/lookahead.h"

namespace replay {

void Lookahead::forget() {
  records_.clear();
  inputs_.clear();
  handedOut_ = 0;
}

Lookahead::Step Lookahead::nextOfBatch(Tick goal) {
  if (!isAhead()) readBatch(goal);
  if (!isAhead()) return {};
  const std::size_t index = handedOut_++;
  return {records_[index], inputs_[index].sources};
}

void Lookahead::readBatch(Tick goal) {
  forget();
  std::size_t sourceCount = reader_.sources().size();
  std::size_t count = 0;
  while (count < most_) {
    const TickRecord* record = reader_.next();
    if (record == nullptr) break;
    if (count == ticks_.size()) ticks_.emplace_back();
    ticks_[count++].assign(*record);
    if (record->tick >= goal || record->keyframe != nullptr) break;
  }
  for (TickBuffer& tick : std::span(ticks_).first(count)) {
    const TickRecord& record = tick.record();
    sourceCount += record.joined.size();
    records_.push_back(&record);
    inputs_.push_back(
        {record.tick, record.commands, reader_.sources().first(sourceCount), record.microseconds});
  }
  if (count > 1) model_.expect(inputs_);
}

}  // namespace replay
