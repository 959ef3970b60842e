#include "ops/verify/shards.h"

#include <algorithm>
#include <numeric>
#include <queue>

#include "core/error_from.h"

namespace replay {

std::uint64_t workIn(const std::function<std::unique_ptr<RecordReader>()>& open) {
  // The unit is one byte of state for one tick. Each tick and each start has a fixed cost too.
  constexpr std::uint64_t perTick = 256;
  constexpr std::uint64_t ticksPerStart = 20;
  std::uint64_t ticks = 0;
  std::uint64_t stateBytes = 0;
  errorFrom([&] {
    const auto reader = open();
    const Tick first = reader->header().firstTick;
    if (const auto count = reader->tickCount(); count && reader->canSeek()) {
      reader->seek(reader->keyframeAtOrBefore(first + *count).value_or(first + *count));
      ticks = *count;
    }
    while (const TickRecord* record = reader->next()) {
      ticks = std::max<std::uint64_t>(ticks, record->tick - first + 1);
      if (record->keyframe != nullptr)
        stateBytes = std::max(record->keyframe->save.size(), record->keyframe->viewOrSave().size());
    }
  });
  return (ticks + ticksPerStart) * (perTick + stateBytes);
}

std::vector<std::size_t> shardOf(const std::vector<Workload>& all, std::size_t index,
                                 std::size_t count) {
  std::vector<std::size_t> heaviestFirst(all.size());
  std::iota(heaviestFirst.begin(), heaviestFirst.end(), 0);
  std::ranges::sort(heaviestFirst, [&](std::size_t a, std::size_t b) {
    return std::tie(all[b].work, all[a].name, a) < std::tie(all[a].work, all[b].name, b);
  });
  using Load = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (std::size_t shard = 0; shard < count; ++shard) lightest.emplace(0, shard);
  std::vector<std::size_t> own;
  for (const std::size_t position : heaviestFirst) {
    const auto [load, shard] = lightest.top();
    lightest.pop();
    lightest.emplace(load + all[position].work, shard);
    if (shard == index) own.push_back(position);
  }
  std::ranges::sort(own);
  return own;
}

}  // namespace replay
