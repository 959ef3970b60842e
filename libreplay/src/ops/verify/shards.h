#pragma once

// Dividing a corpus between machines, each of which works out its own share.

#include <functional>
#include <memory>
#include <vector>

#include "replay/stream.h"

namespace replay {

/// An estimate of how long the replay takes to verify: its ticks times the size of its state. It
/// depends only on the replay, so every machine gets the same. What cannot be read counts as empty.
std::uint64_t workIn(const std::function<std::unique_ptr<RecordReader>()>& open);

struct Workload {
  std::string name;  ///< Breaks ties, so that the order of the list does not matter.
  std::uint64_t work = 0;
};

/// The positions in `all` that belong to shard `index` of `count`, in order. Shards count from 0.
std::vector<std::size_t> shardOf(const std::vector<Workload>& all, std::size_t index,
                                 std::size_t count);

}  // namespace replay
