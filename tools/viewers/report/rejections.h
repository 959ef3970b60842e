#pragma once

#include <vector>

#include "core/json_writer.h"
#include "replay/model.h"
#include "replay/records.h"

namespace replay::report {

/// Counts the commands of each source that a game rejects while it plays a replay.
class RejectionCounts {
 public:
  /// Give it every tick that the game plays, once.
  void add(const TickRecord& record, const StepOutput& output);
  /// Whether the game rejected other commands than the replay says it did.
  [[nodiscard]] bool differFromRecorded() const { return differ_; }
  /// Writes null if no tick was played.
  void write(JsonWriter& out) const;

 private:
  std::vector<std::int64_t> bySource_;
  std::optional<Tick> lastTick_;
  bool differ_ = false;
};

}  // namespace replay::report
