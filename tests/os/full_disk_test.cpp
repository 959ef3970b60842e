// A disk that fills up and clears again, and a power cut.

#include <gmock/gmock.h>

#include <random>

#include "faulty_storage.h"
#include "fixtures/counter.h"
#include "replay/verify.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;

class FullDisk : public ::testing::Test {
 protected:
  Recorder open(const RecorderOptions& options) {
    game.start(5, "");
    return {path, {.model = game.info(), .seed = 5}, options};
  }
  void play(Recorder& recorder, std::int64_t ticks) {
    for (; ticks > 0; --ticks) {
      recorder.add(recorder.source("p" + std::to_string(game.steps / 50)), asBytes("1"));
      recorder.step(game);
    }
  }
  /// Plays ticks that are more than the backlog holds.
  void flood(Recorder& recorder) {
    std::mt19937_64 random(1);
    std::vector<std::uint64_t> noise(std::size_t{1} << 20);
    std::ranges::generate(noise, std::ref(random));
    const Bytes bytes(reinterpret_cast<const std::uint8_t*>(noise.data()), noise.size() * 8);
    for (int tick = 0; tick < 10; ++tick) {
      play(recorder, 1);
      recorder.attach({"noise", toBuffer(bytes)});
    }
  }
  /// Returns how many ticks the file has.
  std::int64_t expectOkToTheEnd() {
    Counter checker;
    const CheckResult result = verify(path, checker, {.everyKeyframe = true});
    EXPECT_TRUE(result.isOk()) << describe(result);
    EXPECT_EQ(Reader(path).header().firstTick + result.ticks, Tick{game.steps});
    EXPECT_THAT(folder.files(), ElementsAre("game.rply"));
    return result.ticks;
  }

  const TempFolder folder;
  const std::string path = folder / "game.rply";
  Counter game;
};

TEST_F(FullDisk, CostsNoTickWheneverItComesAndGoes) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::int64_t span = seed % 3 == 0 ? 0 : 1 + random() % 30;
    Recorder recorder = open({.overwrite = true,
                              .keyframeInterval = 7,
                              .history = seed % 5 == 0,
                              .keepLastTicks = span,
                              .waitsForKeyframes = seed % 2 == 0});
    for (int outage = 0; outage < 3; ++outage) {
      play(recorder, random() % 40);
      const StorageFault fault(static_cast<int>(1 + random() % 5), random() % 4 != 0);
      play(recorder, 20 + random() % 60);
    }
    play(recorder, random() % 40);
    recorder.finish(game);
    EXPECT_EQ(recorder.failure(), nullptr);
    const std::int64_t ticks = expectOkToTheEnd();
    EXPECT_GE(ticks, span != 0 ? span : game.steps);
  }
}

TEST_F(FullDisk, IsNamedWhileItLastsAndAFlightRecorderThenShrinksAgain) {
  Recorder recorder = open({.keepLastTicks = 20});
  play(recorder, 100);
  {
    const StorageFault fault("write");
    play(recorder, 100);
    ASSERT_NE(recorder.backlogCause(), nullptr);
    EXPECT_THAT(recorder.backlogCause()->what(), HasSubstr("free some space"));
  }
  play(recorder, 30);
  EXPECT_EQ(recorder.backlogCause(), nullptr);
  EXPECT_THAT(Reader(path).tickCount().value_or(0), AllOf(Ge(20), Le(40)));
}

TEST_F(FullDisk, FromTheStartOnlyDelaysTheFile) {
  std::optional<StorageFault> fault("write");
  Recorder recorder = open({.throwsOnFailure = false});
  play(recorder, 10);
  EXPECT_THAT(folder.files(), ElementsAre());
  fault.reset();
  recorder.finish(game);
  EXPECT_EQ(expectOkToTheEnd(), 10);
}

TEST_F(FullDisk, FailsAFinishWhichWorksOnceThereIsRoom) {
  Recorder recorder = open({});
  play(recorder, 10);
  {
    const StorageFault fault("write");
    play(recorder, 10);
    EXPECT_THAT(messageOf([&] { recorder.finish(game); }), HasSubstr("free some space"));
    EXPECT_EQ(verify(path, *std::make_unique<Counter>()).verdict, Verdict::Incomplete);
  }
  recorder.finish(game);
  EXPECT_EQ(expectOkToTheEnd(), 20);
}

TEST_F(FullDisk, ThatOutlastsTheBacklogLeavesAnIncompleteReplay) {
  {
    Recorder recorder = open({.throwsOnFailure = false});
    {
      const StorageFault fault("write");
      flood(recorder);
    }
    play(recorder, 10);
    recorder.finish(game);
    ASSERT_NE(recorder.failure(), nullptr);
    EXPECT_THAT(recorder.failure()->what(), HasSubstr("past 64 MiB"));
    EXPECT_EQ(game.total, 25);
  }
  const CheckResult result = verify(path, game);
  EXPECT_EQ(result.verdict, Verdict::Incomplete);
  EXPECT_EQ(result.ticks, 8);
}

TEST_F(FullDisk, ThatOutlastsTheBacklogMakesAFlightRecorderStartAgain) {
  Recorder recorder = open({.history = true, .keepLastTicks = 20});
  play(recorder, 45);
  {
    const StorageFault fault("write");
    flood(recorder);
    play(recorder, 50);
    EXPECT_NE(recorder.failure(), nullptr);
  }
  play(recorder, 45);
  recorder.finish(game);
  EXPECT_EQ(recorder.failure(), nullptr);
  EXPECT_THAT(expectOkToTheEnd(), AllOf(Ge(20), Le(40)));
}

TEST(PowerCut, ALiveRecordingAndItsFolderAreSyncedOnAnotherThread) {
  for (const std::int64_t span : {0, 10}) {
    const TempFolder folder;
    Counter game;
    const SyncLog syncs;
    Recorder recorder(folder / "game.rply", {.model = game.info()}, {.keepLastTicks = span});
    for (int tick = 0; tick < 50; ++tick) recorder.step(game);
    SyncLog::await(folder / ".");
    SyncLog::await(folder / "game.rply");
    EXPECT_FALSE(SyncLog::hasAnyOnThisThread());
  }
}

TEST(PowerCut, AFinishedReplayAndItsFolderAreSynced) {
  const TempFolder folder;
  Recorder recorder(folder / "game.rply", {});
  recorder.beginTick();
  const SyncLog syncs;
  recorder.finish();
  EXPECT_TRUE(SyncLog::has(folder / "game.rply"));
  EXPECT_TRUE(SyncLog::has(folder / "."));
}

}  // namespace
}  // namespace replay::test
