#include "container/history_spans.h"

#include <algorithm>

#include "container/hashes.h"

namespace replay {

HistorySpans HistorySpans::everyTick() {
  HistorySpans spans;
  spans.spans_.push_back({Tick{INT64_MIN}});
  return spans;
}

void HistorySpans::follow(const TickRecord& record) {
  // Ticks that were cut off or edited have no outcome at all, which says nothing about history.
  if (!record.history && defaultHashOf(record) == nullptr) return;
  if (isOpen() && (!record.history || record.tick != last_ + 1)) spans_.back().stop = last_ + 1;
  if (!record.history) return;
  if (!isOpen()) spans_.push_back({record.tick});
  last_ = record.tick;
}

std::optional<Tick> HistorySpans::firstFrom(Tick tick) const {
  const auto span = std::ranges::partition_point(
      spans_, [&](const Span& each) { return each.stop && each.stop <= tick; });
  return span != spans_.end() ? std::optional(std::max(span->from, tick)) : std::nullopt;
}

}  // namespace replay
