#include "ops/verify/shards.h"

#include <gmock/gmock.h>

#include <set>

namespace replay {
namespace {

TEST(Shards, DivideWorkEvenlyWhateverTheOrder) {
  std::vector<Workload> all = {{"giant", 5000}};
  for (std::uint64_t number = 1; number <= 200; ++number)
    all.push_back({std::to_string(number), number / 2});
  const std::vector<Workload> reversed(all.rbegin(), all.rend());
  std::multiset<std::string> taken;
  for (std::size_t shard = 0; shard < 3; ++shard) {
    std::set<std::string> names;
    std::set<std::string> namesReversed;
    std::uint64_t work = 0;
    for (const std::size_t position : shardOf(all, shard, 3)) {
      names.insert(all[position].name);
      work += all[position].work;
    }
    for (const std::size_t position : shardOf(reversed, shard, 3))
      namesReversed.insert(reversed[position].name);
    EXPECT_EQ(work, 5000);
    EXPECT_EQ(names, namesReversed);
    taken.insert(names.begin(), names.end());
  }
  EXPECT_EQ(taken.size(), all.size());
  for (const Workload& each : all) EXPECT_EQ(taken.count(each.name), 1);
}

}  // namespace
}  // namespace replay
