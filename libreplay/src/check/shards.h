#pragma once

// Dividing a corpus between machines, each of which works out its own share.

#include <vector>

#include "check/subject.h"

namespace replay {

/// In proportion to the time that a re-simulation takes: the ticks, by the size of the state.
/// It depends on the replay's content alone. An unreadable replay takes none.
std::uint64_t workIn(const Subject& subject);

struct Workload {
  std::string name;  ///< Breaks ties, so that the order of the list does not matter.
  std::uint64_t work = 0;
};

/// The positions that fall to shard `index` of `count`, counted from 0; rising.
std::vector<std::size_t> shardOf(const std::vector<Workload>& all, std::size_t index,
                                 std::size_t count);

}  // namespace replay
