#include "replay/timeline.h"

#include <gmock/gmock.h>

#include "fixtures/counter.h"
#include "os/memory_io.h"

namespace replay::test {
namespace {

WholeReplay copyOf(Timeline& timeline, const Header& header, Model& model) {
  Buffer file;
  Recorder recorder(std::make_unique<MemoryOutput>(file), header);
  timeline.copyTo(recorder);
  recorder.finish(model);
  return WholeReplay::fromRply(file);
}

TEST(Timeline, StepsBackThroughEveryTickCheaply) {
  const Buffer file = recordCounter(400, {.keyframeInterval = 0}).toRply();
  Reader reader = readerOf(file);
  Counter model;
  Timeline timeline(reader, model);
  timeline.seek({398});
  for (std::int64_t tick = 397; tick >= 0; --tick) {
    model.stepsEver = 0;
    timeline.rewind(1);
    ASSERT_EQ(model.total, counterTotalAt(tick));
    ASSERT_LE(model.stepsEver, 30);
  }
  timeline.rewind(1000);
  EXPECT_EQ(timeline.tick(), Tick{-1});
  EXPECT_EQ(model.steps, 0);
}

TEST(Timeline, ABranchLeavesNothingOfTheOldFuture) {
  const WholeReplay original = recordCounter(100);
  const Buffer file = original.toRply();
  Reader reader = readerOf(file);
  Counter model;
  Timeline timeline(reader, model);
  timeline.seek({99});
  timeline.seek({40});
  timeline.add("p2", asBytes("1000"));
  for (int step = 0; step < 30; ++step) timeline.advance();
  EXPECT_EQ(timeline.lastTick(), Tick{70});
  for (const std::int64_t tick : {59, 45, 20, 70}) {
    timeline.seek({tick});
    EXPECT_EQ(model.total, tick <= 40 ? counterTotalAt(tick) : counterTotalAt(40) + 1000);
  }

  WholeReplay branch = copyOf(timeline, original.header, model);
  ASSERT_EQ(branch.ticks.size(), 71);
  EXPECT_THAT(branch.ticks[41].joined, ::testing::ElementsAre("p2"));
  EXPECT_EQ(branch.ticks[42].commandCount(), 0);
  const Buffer branchFile = branch.toRply();
  Reader branchReader = readerOf(branchFile);
  Playback playback(branchReader, model);
  while (playback.step() != nullptr) {
  }
  EXPECT_EQ(playback.agreement().lastAgreeingTick, Tick{70});
}

TEST(Timeline, ABranchOfABranchForgetsItsSources) {
  Counter model;
  Timeline timeline(Header{.model = model.info()}, model);
  timeline.advance();
  timeline.add("guest", asBytes("4"));
  timeline.advance();
  timeline.rewind(1);
  timeline.add("host", asBytes("9"));
  timeline.advance();
  EXPECT_THAT(timeline.sources(), ::testing::ElementsAre("host"));
  EXPECT_EQ(model.total, 9);
}

TEST(Timeline, KeepsToItsMemoryBudget) {
  Counter model;
  constexpr std::size_t budget = 2000;
  Timeline timeline(Header{.model = model.info()}, model, {.keyframeBytes = budget});
  for (int tick = 0; tick < 6000; ++tick) {
    timeline.add("p1", asBytes("2"));
    timeline.advance();
    ASSERT_LE(timeline.keyframeBytes(), budget);
  }
  EXPECT_GT(timeline.keyframeBytes(), budget / 2);
  timeline.seek({1234});
  EXPECT_EQ(model.total, 2 * 1235);
}

}  // namespace
}  // namespace replay::test
