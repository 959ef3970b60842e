#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

#include "container/history.h"
#include "fixtures/counter.h"
#include "replay/verify.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

/// The counter, with a save that is large enough to be compressed on another thread.
struct PaddedCounter final : Model {
  [[nodiscard]] ModelInfo info() const override { return counter.info(); }
  void start(std::uint64_t seed, std::string_view config) override { counter.start(seed, config); }
  void step(const StepInput& input, StepOutput& output) override { counter.step(input, output); }
  std::uint64_t hash() override { return counter.hash(); }
  std::optional<Buffer> view() override { return counter.save(); }
  bool load(Bytes save) override { return counter.load(save.subspan(padding)); }
  std::optional<Buffer> save() override {
    Buffer save(padding);
    for (std::size_t index = 0; index < padding; index += 64) save[index] = index * index >> 9;
    const Buffer own = counter.save().value_or(Buffer());
    save.insert(save.end(), own.begin(), own.end());
    return save;
  }

  std::size_t padding = 0;
  Counter counter;
};

struct Flight {
  std::int64_t span;
  std::int64_t keyframeInterval;
  std::size_t padding;
  bool waits;
};
void PrintTo(const Flight& flight, std::ostream* out) {
  *out << flight.span << "_" << flight.keyframeInterval << "_" << flight.padding << "_"
       << flight.waits;
}

using FlightRecorder = testing::TestWithParam<Flight>;

// What is in the file between two calls is what a kill would leave.
TEST_P(FlightRecorder, LeavesBetweenOneSpanAndTwoThatVerifyAfterEveryTick) {
  const auto [span, interval, padding, waits] = GetParam();
  const TempFolder folder;
  const std::string path = folder / "flight.rply";
  PaddedCounter game;
  PaddedCounter checker;
  game.padding = checker.padding = padding;
  game.start(5, "");
  Recorder recorder(path, {.model = game.info(), .seed = 5},
                    {.keyframeInterval = interval,
                     .history = true,
                     .keepLastTicks = span,
                     .waitsForKeyframes = waits});
  const std::int64_t ticks = 5 * span + 3;
  for (std::int64_t tick = 0; tick < ticks; ++tick) {
    recorder.add(recorder.source("p" + std::to_string(tick / 7)),
                 asBytes(std::to_string(tick % 5 - 1)));
    recorder.step(game);
    const CheckResult result = verify(path, checker);
    ASSERT_GE(result.ticks, std::min(tick + 1, span));
    ASSERT_LE(result.ticks, 2 * span);
    ASSERT_EQ(Reader(path).header().firstTick + result.ticks, Tick{tick + 1});
    // The tick that was begun last has no hash yet.
    ASSERT_EQ(result.hashesChecked, result.ticks - 1) << describe(result);
    ASSERT_EQ(result.verdict, tick == 0 ? Verdict::Unchecked : Verdict::Incomplete)
        << describe(result);
  }
  recorder.finish(game);
  const CheckResult result = verify(path, checker, {.everyKeyframe = true});
  EXPECT_TRUE(result.isOk()) << describe(result);
  EXPECT_THAT(result.ticks, testing::AllOf(testing::Ge(span), testing::Le(2 * span)));
  EXPECT_THAT(folder.files(), testing::ElementsAre("flight.rply"));

  Reader reader(path);
  ViewTracker views;
  views.add(*reader.next());
  EXPECT_THAT(
      asText(views.view().value_or(Bytes())),
      testing::HasSubstr("\"steps\":" + std::to_string(reader.header().firstTick.value + 1)));
}

INSTANTIATE_TEST_SUITE_P(Each, FlightRecorder,
                         testing::Values(Flight{20, 300, 0, true}, Flight{21, 4, 0, false},
                                         Flight{1, 0, 0, false}, Flight{3, 1, 0, true},
                                         Flight{10, 3, 300'000, false},
                                         Flight{10, 0, 300'000, true}));

TEST(FlightRecording, FollowsItsFileThroughARename) {
  const TempFolder folder;
  Counter game;
  game.start(5, "");
  Recorder recorder(folder / "a.rply", {.model = game.info(), .seed = 5}, {.keepLastTicks = 10});
  for (int tick = 0; tick < 100; ++tick) {
    if (tick == 50) std::filesystem::rename(folder / "a.rply", folder / "b.rply");
    recorder.step(game);
  }
  recorder.finish(game);
  EXPECT_THAT(folder.files(), testing::ElementsAre("b.rply"));
  EXPECT_GE(Reader(folder / "b.rply").header().firstTick, Tick{80});
}

TEST(FlightRecording, StaysWithinItsBoundsAndSaysSoIfTheGameGivesNoSaveToStartFrom) {
  for (const bool givesViews : {false, true}) {
    const TempFolder folder;
    Recorder recorder(folder / "a.rply", {}, {.keepLastTicks = 10});
    int asked = 0;
    for (int tick = 0; tick < 300; ++tick) {
      recorder.beginTick();
      if (!givesViews || !recorder.wantsKeyframe()) continue;
      recorder.setKeyframe({{}, Buffer(8), false});
      ++asked;
    }
    EXPECT_LE(asked, 60);
    ASSERT_NE(recorder.failure(), nullptr);
    EXPECT_THAT(messageOf([&] { recorder.finish(); }), testing::HasSubstr("no save to start from"));
    Reader reader(folder / "a.rply");
    const WholeReplay left = WholeReplay::read(reader);
    EXPECT_EQ(left.ticks.size(), 20);
    EXPECT_FALSE(left.ending.complete);
  }
}

/// Takes a while over each write of a keyframe's size.
struct SlowDisk final : Output {
  explicit SlowDisk(Buffer& into) : bytes(into) {}
  [[nodiscard]] const std::string& name() const override { return label; }
  void write(Bytes more) override {
    if (more.size() > 1000) std::this_thread::sleep_for(std::chrono::milliseconds(200));
    bytes.insert(bytes.end(), more.begin(), more.end());
  }

  Buffer& bytes;
  std::string label = "slow";
};

TEST(LiveRecording, OnASlowDiskLosesKeyframesAndNoCommand) {
  Buffer file;
  PaddedCounter game;
  game.padding = 1 << 20;
  game.start(5, "");
  Recorder recorder(std::make_unique<SlowDisk>(file), {.model = game.info(), .seed = 5},
                    {.keyframeInterval = 1});
  for (int tick = 0; tick < 200; ++tick) {
    recorder.add(recorder.source("p1"), asBytes("1"));
    recorder.step(game);
  }
  recorder.finish(game);
  const WholeReplay replay = WholeReplay::fromRply(file);
  EXPECT_EQ(std::ranges::count(replay.ticks, 1U, &TickBuffer::commandCount), 200);
  EXPECT_LT(std::ranges::count_if(replay.ticks,
                                  [](const TickBuffer& tick) { return tick.keyframe.has_value(); }),
            100);
  Reader reader = readerOf(file);
  EXPECT_TRUE(verify(reader, game, {.everyKeyframe = true}).isOk());
}

}  // namespace
}  // namespace replay::test
