#include "check/batch.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <set>

#include "check/packing.h"
#include "check/shards.h"

namespace replay {
namespace {

using namespace std::chrono_literals;

TEST(Batch, DeliversInOrderFromAFewLongLivedWorkers) {
  std::vector<std::size_t> squares;
  std::set<pid_t> workers;
  const bool finished = runBatch(
      500, {.jobs = 3},
      [](std::size_t index, Pulse&) {
        if (index == 0) ::usleep(20'000);
        return pack(std::pair(index * index, ::getpid()));
      },
      [&](std::size_t, Outcome& outcome) {
        const auto [square, worker] = unpack<std::pair<std::size_t, pid_t>>(outcome.bytes);
        squares.push_back(square);
        workers.insert(worker);
        return true;
      });
  EXPECT_TRUE(finished);
  ASSERT_EQ(squares.size(), 500);
  for (std::size_t index = 0; index < squares.size(); ++index)
    ASSERT_EQ(squares[index], index * index);
  EXPECT_EQ(workers.size(), 3);
  for (const pid_t worker : workers) EXPECT_NE(::kill(worker, 0), 0) << "it outlives the batch";
}

TEST(Batch, MakesACrashAnExitAThrowAndAHangOneItemsOutcome) {
  std::vector<Outcome> outcomes;
  runBatch(
      6, {.jobs = 2, .timeout = 300ms},
      [](std::size_t index, Pulse& pulse) {
        pulse.reach(Tick{40} + static_cast<std::int64_t>(index));
        pulse.keep(Buffer{7});
        if (index == 1) ::raise(SIGKILL);
        if (index == 2) ::_exit(0);
        if (index == 3) throw Error(ErrorCode::BadInput, "no");
        if (index == 4) pulse.enter();
        // Outside the model, silence is no hang.
        ::usleep(index == 4 ? 900'000'000 : index == 0 ? 400'000 : 0);
        return Buffer(1 << 20, 9);
      },
      [&](std::size_t, Outcome& outcome) {
        outcomes.push_back(outcome);
        return true;
      });
  std::vector<std::string> errors;
  errors.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes)
    errors.emplace_back(outcome.error ? outcome.error->what() : "");
  using testing::HasSubstr;
  ASSERT_THAT(errors, testing::ElementsAre("", HasSubstr("SIGKILL"), HasSubstr("status 0"), "no",
                                           HasSubstr("no progress for 0.3 s"), ""));
  EXPECT_EQ(outcomes[1].tick, Tick{41});
  EXPECT_EQ(outcomes[4].tick, Tick{44});
  EXPECT_EQ(outcomes[1].bytes, Buffer{7});
  EXPECT_EQ(outcomes[5].bytes, Buffer(1 << 20, 9));
}

TEST(Batch, NeverGivesALaterRunTheResultsOfAnAbandonedOne) {
  WorkerPool pool({.jobs = 2}, [](Bytes request, Pulse&) { return toBuffer(request); });
  for (std::size_t round = 0; round < 50; ++round) {
    const auto request = [&](std::size_t index) { return pack(round * 100 + index); };
    EXPECT_FALSE(pool.run(10, request, [&](std::size_t index, Outcome& outcome) {
      EXPECT_EQ(outcome.bytes, request(index));
      return index < round % 4;
    }));
  }
}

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
