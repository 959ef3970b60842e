#include <gmock/gmock.h>

#include "fixtures/counter.h"
#include "support/files.h"

namespace replay::test {
namespace {

class DesyncReport : public ::testing::Test {
 protected:
  Recorder recorded(std::int64_t ticks, RecorderOptions options) {
    options.overwrite = options.waitsForKeyframes = true;
    game.start(0, "");
    Recorder recorder(path, {.model = game.info()}, options);
    playUpTo(recorder, ticks);
    return recorder;
  }
  void playUpTo(Recorder& recorder, std::int64_t end) {
    while (recorder.nextTick().value < end) recorder.step(game);
  }
  [[nodiscard]] WholeReplay stored() const {
    Reader reader(path);
    return WholeReplay::read(reader);
  }

  const TempFolder folder;
  const std::string path = folder / "game.rply";
  Counter game;
};

TEST_F(DesyncReport, SaysWhenTheFileLacksTheState) {
  for (const std::int64_t window : {0, 4}) {
    const RecorderOptions recent{.rollbackWindow = window, .recentStateTicks = 10};
    EXPECT_FALSE(recorded(50, recent).reportDesync({45}));
    EXPECT_THAT(recorded(50, recent).reportDesync({20}).value().what(),
                testing::HasSubstr("tick 20: the desync's state is not stored"));
    EXPECT_TRUE(recorded(50, {.rollbackWindow = window}).reportDesync({45}));
    for (const std::int64_t tick : {20, 49})
      EXPECT_FALSE(recorded(50, {.history = true, .rollbackWindow = window}).reportDesync({tick}));
  }
}

TEST_F(DesyncReport, LeavesAFlightRecorderBoundedAndWithTheEvidence) {
  for (const std::int64_t window : {0, 4}) {
    Recorder recorder =
        recorded(100, {.keepLastTicks = 20, .rollbackWindow = window, .recentStateTicks = 10});
    EXPECT_FALSE(recorder.reportDesync({95}));
    playUpTo(recorder, 200);
    const std::size_t size = folder.read("game.rply").size();
    playUpTo(recorder, 1000);
    EXPECT_EQ(folder.read("game.rply").size(), size);
    recorder.finish(game);
    WholeReplay kept = stored();
    EXPECT_TRUE(kept.ending.complete);
    EXPECT_LE(kept.ticks.size(), 80);
    EXPECT_TRUE(kept.ticks.at(Tick{95} - kept.header.firstTick).history);
    EXPECT_TRUE(kept.ticks.back().keyframe);
    EXPECT_EQ(kept.ticks.back().tick.value + 1 + recorder.ticksLeftOut(), 1000);
  }
}

TEST_F(DesyncReport, ARewindKeepsOnlyPeoplesMarkers) {
  Recorder recorder = recorded(6, {.rollbackWindow = 4});
  for (int play = 0; play < 3; ++play) {
    if (play == 0) recorder.mark({"odd"});
    if (play == 0) recorder.mark({"goal", true});
    recorder.mark({"each time"});
    recorder.rewind({4});
    playUpTo(recorder, 6);
  }
  playUpTo(recorder, 9);
  recorder.mark({"in a predicted tick"});
  recorder.confirm({6});
  recorder.finish(game);
  const WholeReplay kept = stored();
  EXPECT_THAT(kept.ticks.at(5).markers,
              testing::UnorderedElementsAre(Marker{"odd"}, Marker{"each time"}));
  EXPECT_THAT(kept.ticks.at(6).markers, testing::ElementsAre(Marker{"in a predicted tick"}));
}

}  // namespace
}  // namespace replay::test
