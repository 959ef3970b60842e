#include "sim/recent_views.h"

#include "container/history.h"
#include "core/limits.h"

namespace replay {

void RecentViews::recycle(View& view) {
  bytes_ -= view.bytes.size();
  spares_.push_back(std::move(view.bytes));
}

void RecentViews::dropFrom(Tick tick) {
  for (; !views_.empty() && views_.back().tick >= tick; views_.pop_back()) recycle(views_.back());
}

void RecentViews::set(Tick tick, Bytes view) {
  dropFrom(tick);
  // The span is counted back from the ticks that are final, since a desync is reported for those.
  const Tick oldest = std::min(firstNeeded, tick + 1) - ticks_;
  for (; !views_.empty() && views_.front().tick < firstNeeded &&
         (views_.front().tick < oldest || bytes_ + view.size() > budget_);
       views_.pop_front()) {
    recycle(views_.front());
  }
  if (tick < firstNeeded && view.size() > budget_) return;
  View& added = views_.emplace_back(View{tick});
  if (!spares_.empty()) {
    added.bytes = std::move(spares_.back());
    spares_.pop_back();
  }
  copyInto(added.bytes, view);
  bytes_ += view.size();
}

void RecentViews::replace(Tick tick, Bytes view) {
  const auto found = std::ranges::lower_bound(views_, tick, {}, &View::tick);
  if (found == views_.end() || found->tick != tick) return;
  bytes_ += view.size() - found->bytes.size();
  copyInto(found->bytes, view);
}

std::optional<Bytes> RecentViews::at(Tick tick) const {
  const auto found = std::ranges::lower_bound(views_, tick, {}, &View::tick);
  if (found == views_.end() || found->tick != tick) return std::nullopt;
  return found->bytes;
}

HistoryRun RecentViews::historyOf(Tick first, Tick last, const Schema& stateSchema) const {
  // The newest views are the ones to keep if a block cannot hold all.
  HistoryRun run{last + 1};
  std::size_t bytes = 0;
  for (auto view = views_.rbegin(); view != views_.rend() && view->tick >= first; ++view) {
    if (view->tick > last) continue;
    bytes += view->bytes.size() + 8;
    if (bytes > limits::blockBytes / 2 || last - view->tick >= limits::ticksPerChunk) break;
    run.first = view->tick;
  }
  while (last >= run.first && !at(last)) last = last - 1;
  HistoryEncoder encoder(stateSchema);
  for (Tick tick = run.first; tick <= last; ++tick) {
    const std::optional<Bytes> view = at(tick);
    if (!view) encoder.skip();
    run.add(view ? std::optional(encoder.add(*view)) : std::nullopt);
  }
  return run;
}

}  // namespace replay
