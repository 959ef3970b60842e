#include "sim/history_recorder.h"

#include <algorithm>
#include <utility>

#include "container/hashes.h"
#include "core/limits.h"
#include "core/packed.h"

namespace replay {
namespace {

/// A game that names no tick rate is taken to have the most usual one.
double secondsPerTickOf(TickRate rate) {
  return rate.ticks != 0 ? static_cast<double>(rate.seconds) / rate.ticks : 1.0 / 60;
}

}  // namespace

HistoryRecorder::HistoryRecorder(const Header& header, const RecorderOptions& options)
    : options_(options),
      encoder_(header.model.stateSchema),
      isDefault_(!options.history && options.hashInterval == 1),
      isJson_(header.model.stateSchema.isJson()),
      secondsPerTick_(secondsPerTickOf(header.model.tickRate)) {}

void HistoryRecorder::beginTick(const TickRecord& record) {
  if (!isDefault_) return;
  if (options_.keepLastTicks > 0 && ticks_++ % options_.keepLastTicks == 0) {
    seconds_ = spentBytes_ = 0;
    hasStopped_ = false;
  }
  seconds_ += record.microseconds ? *record.microseconds / 1e6 : secondsPerTick_;
  // A recording that goes on from a copy of another has that one's budget too.
  if (record.history) {
    spentBytes_ += static_cast<double>(record.history->size());
    hasStopped_ = false;
  } else if (spentBytes_ > 0 && defaultHashOf(record) != nullptr) {
    hasStopped_ = true;
  }
}

void HistoryRecorder::add(Bytes view) { hasOwnViews_ ? hold(view) : encode(view); }

void HistoryRecorder::holdOwn(Bytes view) {
  hasOwnViews_ = true;
  hold(view);
}

void HistoryRecorder::offer(Bytes view) {
  if (!takesDescribed()) return;
  isHeld_ = false;
  if (isJson_ && packed::isPacked(view) && view.size() < limits::blockBytes / 2) hold(view);
}

void HistoryRecorder::hold(Bytes view) {
  copyInto(held_, view);
  isHeld_ = true;
}

void HistoryRecorder::endTick(TickBuffer& tick) {
  if (std::exchange(isHeld_, false) || (entry_ && tick.keyframe)) {
    // A keyframe also serves as its tick's view, so the two have to be the same bytes.
    const Bytes view = tick.keyframe ? tick.keyframe->viewOrSave() : held_;
    if (!entry_ || asText(encoder_.previous().value_or(Bytes())) != asText(view)) {
      if (entry_) restart();
      encode(view);
    }
  }
  if (!entry_) return restart();
  spentBytes_ += static_cast<double>(entry_->size());
  tick.setHistory(*std::exchange(entry_, std::nullopt));
}

void HistoryRecorder::encode(Bytes view) {
  // A first view that is too large is not even copied.
  const bool mayFit = encoder_.previous() || isAffordable(view.size());
  if (mayFit) entry_ = encoder_.add(view);
  if (entry_ && mayFit && isAffordable(entry_->size())) return;
  entry_.reset();
  hasStopped_ = true;
}

bool HistoryRecorder::isAffordable(std::size_t bytes) const {
  constexpr double secondsInAdvance = 60;
  return !isDefault_ || hasOwnViews_ ||
         spentBytes_ + static_cast<double>(bytes) <=
             static_cast<double>(options_.historyBudget) * std::max(seconds_, secondsInAdvance);
}

}  // namespace replay
