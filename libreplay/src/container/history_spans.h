#pragma once

#include <optional>
#include <vector>

#include "replay/records.h"

namespace replay {

/// The ticks of a replay that have history. It may start late, stop early, or have gaps.
class HistorySpans {
 public:
  struct Span {
    Tick from;
    /// The first tick after that with none. Unset if it lasts as long as the hashes do.
    std::optional<Tick> stop;
  };

  static HistorySpans everyTick();

  /// Give it every tick in turn.
  void add(const TickRecord& record) {
    if (record.history || isOpen()) follow(record);
  }

  [[nodiscard]] const std::vector<Span>& all() const { return spans_; }
  [[nodiscard]] bool empty() const { return spans_.empty(); }
  /// Whether the last span has not stopped.
  [[nodiscard]] bool isOpen() const { return !empty() && !spans_.back().stop; }
  /// The first tick from `tick` on that lies in a span.
  [[nodiscard]] std::optional<Tick> firstFrom(Tick tick) const;
  [[nodiscard]] bool covers(Tick tick) const { return firstFrom(tick) == tick; }

 private:
  void follow(const TickRecord& record);

  std::vector<Span> spans_;
  Tick last_;  // The last tick that had history.
};

}  // namespace replay
