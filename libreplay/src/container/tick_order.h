#pragma once

#include <string>

#include "core/limits.h"
#include "replay/tick.h"

namespace replay {

/// Checks that the ticks given to a writer rise, and stay within the limit.
class TickOrder {
 public:
  /// `name` is what messages call the output.
  TickOrder(std::string name, Tick firstTick)
      : name_(std::move(name)), first_(firstTick), next_(firstTick) {}

  /// Returns how many ticks were skipped. Throws Error (BadInput or Limit).
  std::int64_t advanceTo(Tick tick) {
    if (tick < next_ || tick - first_ >= limits::ticks || closed_) refuse(tick);
    const std::int64_t skipped = tick - next_;
    next_ = tick + 1;
    return skipped;
  }
  /// Refuses all further use. Returns the tick after the last.
  Tick close() {
    if (closed_) refuse(next_);
    closed_ = true;
    return next_;
  }

  [[nodiscard]] Tick next() const { return next_; }
  [[nodiscard]] std::int64_t count() const { return next_ - first_; }

 private:
  [[noreturn]] void refuse(Tick tick) const;

  std::string name_;
  Tick first_;
  Tick next_;
  bool closed_ = false;
};

}  // namespace replay
