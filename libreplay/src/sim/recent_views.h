#pragma once

#include <deque>

#include "container/late_history.h"

namespace replay {

/// Copies of the game's views of its last ticks. Their memory is used again.
class RecentViews {
 public:
  /// Besides those that are still needed, it keeps the views of `ticks` ticks, within `budget`
  /// bytes.
  RecentViews(std::int64_t ticks, std::size_t budget) : ticks_(ticks), budget_(budget) {}

  /// Takes the place of the view of `tick`, and forgets later ones.
  void set(Tick tick, Bytes view);
  /// For a tick that is no longer the last, and has a view.
  void replace(Tick tick, Bytes view);
  void dropFrom(Tick tick);
  [[nodiscard]] std::optional<Bytes> at(Tick tick) const;
  /// The history of the ticks from `first` to `last`, as far as their views are here.
  [[nodiscard]] HistoryRun historyOf(Tick first, Tick last, const Schema& stateSchema) const;

  Tick firstNeeded{INT64_MAX};  ///< The views from this tick on are kept, whatever their size.

 private:
  struct View {
    Tick tick;
    Buffer bytes;
  };

  void recycle(View& view);

  std::int64_t ticks_;
  std::size_t budget_;
  std::deque<View> views_;
  std::size_t bytes_ = 0;
  std::vector<Buffer> spares_;
};

}  // namespace replay
