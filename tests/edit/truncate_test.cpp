#include "replay/edit.h"

#include <gmock/gmock.h>

#include "edit/game_clock.h"
#include "fixtures/counter.h"
#include "os/memory_io.h"
#include "replay/verify.h"
#include "support/errors.h"

namespace replay::test {
namespace {

struct Cut {
  Clip::Start start;
  Tick firstTick;
  Buffer file;

  Cut(const WholeReplay& replay, std::optional<Tick> from, std::optional<Tick> to, Model* model) {
    const Buffer original = replay.toRply();
    Reader reader = readerOf(original);
    const Clip clip = truncate(reader, {from, to, model});
    start = clip.start;
    firstTick = clip.replay->header().firstTick;
    Writer writer(std::make_unique<MemoryOutput>(file), clip.replay->header());
    copy(*clip.replay, writer);
  }

  [[nodiscard]] CheckResult verified() const {
    Reader reader = readerOf(file);
    Counter model;
    return verify(reader, model);
  }
};

TEST(Truncate, WithAModelEveryCutIsExactAndVerifiesByItself) {
  const WholeReplay replay = recordCounter(24);
  Counter model;
  for (Tick from; from < Tick{24}; ++from) {
    for (Tick to = from; to < Tick{24}; ++to) {
      SCOPED_TRACE(std::to_string(from.value) + " to " + std::to_string(to.value));
      const Cut clip(replay, from, to, &model);
      const WholeReplay read = WholeReplay::fromRply(clip.file);
      ASSERT_EQ(read.header.firstTick, from);
      ASSERT_TRUE(read.ticks.back().keyframe);
      ASSERT_EQ(clip.verified().verdict, Verdict::Ok);
      ASSERT_EQ(clip.verified().hashesChecked, to - from + 1);
    }
  }
}

TEST(Truncate, WithoutAModelItStartsAfterTheKeyframeBefore) {
  const Cut clip(recordCounter(40), Tick{25}, Tick{33}, nullptr);
  EXPECT_EQ(clip.start, Clip::Start::Earlier);
  EXPECT_EQ(clip.firstTick, Tick{20});
  EXPECT_EQ(clip.verified().verdict, Verdict::Ok);
}

TEST(Truncate, WithNoKeyframesItKeepsTheCommandsAndCannotBeResimulated) {
  Counter model;
  model.canSave = false;
  const Cut clip(recordCounter(40, {}, model), Tick{24}, std::nullopt, nullptr);
  EXPECT_EQ(clip.start, Clip::Start::NoState);
  EXPECT_EQ(WholeReplay::fromRply(clip.file).ticks.front().commandCount(), 1);
  EXPECT_EQ(clip.verified().verdict, Verdict::Incompatible);
}

TEST(Truncate, RefusesToStartFromAStateThatIsNotTheReplays) {
  Counter changed;
  changed.slipsAt = Tick{22};
  EXPECT_EQ(errorOf([&] { Cut(recordCounter(40), Tick{25}, std::nullopt, &changed); }).code(),
            ErrorCode::Diverged);
}

TEST(Truncate, RefusesARangeWithNoTicks) {
  const auto codeFor = [](Tick from, Tick to) {
    return errorOf([&] { Cut(recordCounter(10), from, to, nullptr); }).code();
  };
  EXPECT_EQ(codeFor({10}, {12}), ErrorCode::OutOfRange);
  EXPECT_EQ(codeFor({5}, {4}), ErrorCode::OutOfRange);
}

TEST(GameClock, ReadsAndWritesGameTimes) {
  using std::chrono::milliseconds;
  EXPECT_EQ(parseGameTime("1:30"), milliseconds(90'000));
  EXPECT_EQ(parseGameTime("2:01:30.5"), milliseconds(7'290'500));
  for (const char* wrong : {"1:", ":30", "1:75", "-1:30", "1:2:3:4", "1.5:00"}) {
    EXPECT_EQ(parseGameTime(wrong), std::nullopt) << wrong;
  }
  EXPECT_EQ(formatGameTime(milliseconds(7'290'000)), "2:01:30");
  EXPECT_EQ(tickAtTime(milliseconds(90'000), TickRate{35, 1}), Tick{3150});
}

TEST(GameClock, TheTimeOfATickLeadsBackToIt) {
  for (const TickRate rate : {TickRate{35, 1}, {60, 1}, {128, 1}, {3000, 1}, {39375000, 655171}}) {
    for (std::int64_t tick = 0; tick < 20'000; ++tick) {
      const GameTime start = GameClock::timeOf(tick, rate);
      const std::string text = formatTickTime(start, GameClock::timeOf(tick + 1, rate));
      ASSERT_EQ(tickAtTime(parseGameTime(text).value(), rate), Tick{tick}) << text;
      ASSERT_EQ(tickAtTime(start, rate), Tick{tick});
    }
  }
  EXPECT_EQ(formatTickTime(GameTime(28'571), GameTime(57'142)), "0:00.03");
  EXPECT_EQ(formatTickTime(GameTime(61'002'500), GameTime(61'005'000)), "1:01.003");
}

TEST(GameClock, GoesByTickLengthsWhereThereAreAny) {
  WholeReplay replay;
  for (const std::uint32_t length : {100'000, 2'000'000, 100'000, 100'000}) {
    replay.addTick().microseconds = length;
  }
  const Buffer file = replay.toRply();
  Reader reader = readerOf(file);
  EXPECT_EQ(tickAtTime(std::chrono::milliseconds(2150), reader), Tick{2});
}

}  // namespace
}  // namespace replay::test
