#pragma once

#include "container/history.h"
#include "container/tick_buffer.h"
#include "replay/recorder.h"

namespace replay {

/// Gives a Recorder's ticks their history. History that nobody asked for is kept to its budget.
class HistoryRecorder {
 public:
  HistoryRecorder(const Header& header, const RecorderOptions& options);

  /// Call this first in each tick. A record that is copied from another replay may have history.
  void beginTick(const TickRecord& record);
  /// Whether a described state would be stored, though the options do not ask for history.
  [[nodiscard]] bool takesDescribed() const { return isDefault_ && !hasOwnViews_ && !hasStopped_; }

  /// Takes the view that a step has left. It is compared at once, and so not copied first.
  void add(Bytes view);
  /// These two copy a view, which a later one of the same tick may replace. A caller who gives the
  /// views of its own accord has no budget.
  void holdOwn(Bytes view);
  void offer(Bytes view);
  /// Gives `tick` its entry, if it had a view.
  void endTick(TickBuffer& tick);
  /// Makes the next entry need no earlier one.
  void restart() { encoder_.skip(); }

 private:
  void hold(Bytes view);
  void encode(Bytes view);
  [[nodiscard]] bool isAffordable(std::size_t bytes) const;

  const RecorderOptions& options_;
  HistoryEncoder encoder_;
  bool isDefault_;
  bool isJson_;
  bool hasOwnViews_ = false;
  Buffer held_;
  bool isHeld_ = false;
  std::optional<Bytes> entry_;  // That of the current tick.

  // The budget counts from the first tick, and in a flight recorder afresh for each span.
  double secondsPerTick_;
  std::int64_t ticks_ = 0;
  double seconds_ = 0;
  double spentBytes_ = 0;
  bool hasStopped_ = false;
};

}  // namespace replay
