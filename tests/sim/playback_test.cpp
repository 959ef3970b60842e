#include "replay/playback.h"

#include <gmock/gmock.h>

#include "fixtures/counter.h"
#include "os/memory_io.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

Agreement playThrough(const WholeReplay& replay, Counter model,
                      const PlaybackOptions& options = {}) {
  const Buffer file = replay.toRply();
  Reader reader = readerOf(file);
  Playback playback(reader, model, options);
  while (playback.step() != nullptr) {
  }
  return playback.agreement();
}

TEST(Playback, SeeksUnderAnotherConfigAsItWouldPlay) {
  const Buffer file = recordCounter(40).toRply();
  Reader reader = readerOf(file);
  // The model stands for rules that the config has changed, from tick 3 on.
  Counter changed;
  changed.slipsAt = Tick{3};
  Playback playback(reader, changed, {.config = R"({"other":"rules"})"});
  EXPECT_EQ(errorOf([&] { playback.seek(Tick{25}); }).code(), ErrorCode::Diverged);
  EXPECT_EQ(playback.agreement().firstDivergentTick, Tick{3});
}

TEST(Recorder, StoresShortHashesAndWholeOnesAtKeyframesAndTheEnd) {
  WholeReplay replay =
      recordCounter(25, {.hashBits = 16, .hashInterval = 2, .keyframeInterval = 10});
  std::string widths;
  for (TickBuffer& tick : replay.ticks) {
    const auto hashes = tick.record().hashes;
    widths += hashes.empty() ? "-" : std::to_string(hashes.front().value.size());
    EXPECT_EQ(tick.keyframe.has_value(), widths.back() == '8');
  }
  EXPECT_EQ(widths, "-2-2-2-2-8-2-2-2-2-8-2-28");
  EXPECT_THAT(replay.ticks[7].rejections, ::testing::ElementsAre(Rejection{0, "it is negative"}));
  EXPECT_THAT(replay.ticks[14].markers, ::testing::ElementsAre(Marker{"Fifteen steps", true}));
}

TEST(Recorder, GoesOnAfterAPayloadThatDoesNotFit) {
  Buffer file;
  Recorder recorder(std::make_unique<MemoryOutput>(file), {.model = Counter().info()});
  EXPECT_THAT(messageOf([&] { recorder.add(recorder.source("p1"), asBytes("{")); }),
              HasSubstr("tick 0"));
  recorder.add(recorder.source("p1"), asBytes("1"));
  EXPECT_EQ(recorder.beginTick().size(), 1);
}

TEST(Playback, NoticesASlipAtEveryTick) {
  const WholeReplay replay = recordCounter(25);
  EXPECT_EQ(playThrough(replay, {}).hashesChecked, 25);
  EXPECT_EQ(playThrough(replay, {}).firstDivergentTick, std::nullopt);
  for (Tick tick; tick < Tick{25}; ++tick) {
    Counter changed;
    changed.slipsAt = tick;
    EXPECT_EQ(playThrough(replay, changed).firstDivergentTick, tick);
  }
}

TEST(Playback, NoticesAChangedRejectionThatLeavesTheStateAlone) {
  Counter lenient;
  lenient.acceptsNegatives = true;
  EXPECT_EQ(playThrough(recordCounter(20), lenient).firstDivergentTick, Tick{7});
  EXPECT_EQ(playThrough(recordCounter(20, {}, lenient), {}).firstDivergentTick, Tick{7});
}

TEST(Playback, RefusesAnotherModelOrContentButNotAnotherVersion) {
  Counter other;
  other.modelInfo.content = "mod-6";
  const WholeReplay replay = recordCounter(5, {}, other);
  other.modelInfo.version = "2";
  EXPECT_EQ(playThrough(replay, other).hashesChecked, 5);
  other.modelInfo.content = "mod-7";
  EXPECT_THAT(messageOf([&] { playThrough(replay, other); }), HasSubstr("mod-7"));
  other.modelInfo.name = "chess";
  EXPECT_THAT(messageOf([&] { playThrough(replay, other); }),
              AllOf(HasSubstr("chess"), HasSubstr("counter")));
  EXPECT_EQ(playThrough(replay, other, {.forceModel = true}).hashesChecked, 5);
}

TEST(Playback, ASeekGivesTheStraightRunsStateFromTheNearestKeyframe) {
  const Buffer file = recordCounter(100).toRply();
  Reader reader = readerOf(file);
  Counter model;
  Playback playback(reader, model);
  for (std::int64_t round = 0; round < 100; ++round) {
    const std::int64_t target = round * 37 % 100;
    model.stepsEver = 0;
    playback.seek({target});
    ASSERT_EQ(model.total, counterTotalAt(target));
    ASSERT_EQ(model.steps, target + 1);
    ASSERT_LT(model.stepsEver, 10);
  }
  EXPECT_EQ(errorOf([&] { playback.seek({100}); }).code(), ErrorCode::OutOfRange);
}

TEST(Playback, SeeksFromTheStartWithAModelThatCannotLoad) {
  const Buffer file = recordCounter(50).toRply();
  Reader reader = readerOf(file);
  Counter model;
  model.canSave = false;
  Playback playback(reader, model);
  playback.seek({44});
  playback.seek({31});
  EXPECT_EQ(model.total, counterTotalAt(31));
}

}  // namespace
}  // namespace replay::test
