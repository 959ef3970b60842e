#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "container/block.h"
#include "container/history_spans.h"
#include "core/packed.h"
#include "replay/reader.h"
#include "replay/recorder.h"
#include "replay/verify.h"
#include "support/errors.h"
#include "support/files.h"

namespace {
std::atomic<int> largeAllocations = 0;
}

// These replace the standard ones in the whole test program.
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  if (size >= 4096) ++largeAllocations;
  return std::malloc(std::max<std::size_t>(size, 1));
}
void* operator new(std::size_t size) {
  void* memory = operator new(size, std::nothrow);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace replay::test {
namespace {

using testing::HasSubstr;

/// A game whose state is a packed table. One row in fifty changes in each tick.
class Herd final : public Model {
 public:
  [[nodiscard]] ModelInfo info() const override {
    return {.name = "herd", .tickRate = {1, 1}, .stateSchema = Schema::json()};
  }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {
    state = toBuffer(asBytes(packed::magic));
    state.resize(firstRow + std::size_t{8} * rows);
    storeLittle<std::uint32_t>(&state[4], state.size() - packed::headerBytes);
    storeLittle(&state[firstRow - 4], rows);
    for (std::uint32_t row = 0; row < rows; ++row) storeLittle(&state[firstRow + 8 * row], row);
    const std::string_view types = R"({"0":{"list":{"struct":{"id":"uint32","x":"uint32"}}}})";
    state.insert(state.end(), types.begin(), types.end());
  }
  void step(const StepInput& input, StepOutput& /*output*/) override {
    tick_ = input.tick.value;
    for (std::size_t row = tick_ % 50; row < rows; row += 50) ++state[firstRow + 8 * row + 4];
    if (tick_ == faultAt) ++state[firstRow + 8 * 3 + 5];
    // The last row makes way for a new one.
    storeLittle<std::uint32_t>(&state[firstRow + std::size_t{8} * (rows - 1)], rows + tick_);
  }
  std::uint64_t hash() override { return checksumOf(state); }
  std::optional<Buffer> save() override { return state; }
  std::optional<Bytes> saveIn(Buffer& /*spare*/) override { return state; }
  bool load(Bytes save) override {
    state = toBuffer(save);
    return true;
  }
  std::optional<Bytes> describedState() override {
    return tick_ >= describedFrom ? std::optional<Bytes>(state) : std::nullopt;
  }

  std::uint32_t rows = 500;
  std::int64_t describedFrom = 0;
  std::int64_t faultAt = -1;
  Buffer state;

 private:
  static constexpr std::size_t firstRow = 16;
  std::int64_t tick_ = 0;
};

class DescribedHistory : public ::testing::Test {
 protected:
  Recorder open(RecorderOptions options) {
    game.start(0, "");
    options.overwrite = true;
    return {path, {.model = game.info()}, options};
  }

  /// Returns the ticks that have history.
  std::string record(std::int64_t ticks, const RecorderOptions& options = {}) {
    Recorder recorder = open(options);
    while (recorder.nextTick().value < ticks) recorder.step(game);
    recorder.finish(game);
    EXPECT_EQ(recorder.failure(), nullptr);
    return check();
  }

  std::string check() {
    const CheckResult result = verify(path, game);
    EXPECT_TRUE(result.isOk()) << result.cause;
    HistorySpans spans;
    historyBytes = 0;
    for (Reader reader(path); const TickRecord* tick = reader.next();) {
      spans.add(*tick);
      historyBytes += tick->history.value_or(Bytes()).size();
    }
    lastSpans = spans.all();
    std::string text;
    for (const auto& [from, stop] : spans.all())
      text += fmt::format("{}-{}", from.value, stop ? fmt::format("{} ", stop->value) : "");
    return text;
  }

  const TempFolder folder;
  const std::string path = folder / "game.rply";
  Herd game;
  std::size_t historyBytes = 0;
  std::vector<HistorySpans::Span> lastSpans;
};

TEST_F(DescribedHistory, IsOnByDefaultIfEveryTickIsHashed) {
  EXPECT_EQ(record(40), "0-");
  EXPECT_EQ(record(40, {.history = false}), "");
  EXPECT_EQ(record(40, {.hashInterval = 2}), "");
  EXPECT_EQ(record(40, {.historyBudget = 0}), "");
  EXPECT_EQ(record(40, {.history = true, .historyBudget = 0}), "0-");
  EXPECT_THAT(messageOf([&] { open({.historyBudget = -1}); }), HasSubstr("budget is negative"));
  game.describedFrom = 25;
  EXPECT_EQ(record(40), "25-");
}

TEST_F(DescribedHistory, StopsForGoodAtItsBudget) {
  // The whole view takes 4,071 bytes, and a later tick about 55.
  record(300, {.historyBudget = 100});
  ASSERT_EQ(lastSpans.size(), 1);
  EXPECT_THAT(lastSpans[0].stop.value_or(Tick()).value,
              testing::AllOf(testing::Gt(25), testing::Lt(60)));
  EXPECT_THAT(historyBytes, testing::AllOf(testing::Gt(5900), testing::Le(6000)));

  // After the first minute, each second brings more.
  EXPECT_EQ(record(300, {.historyBudget = 130}), "0-");
  EXPECT_GT(historyBytes, 130 * 60);
}

TEST_F(DescribedHistory, HasANewBudgetInEachSpanOfAFlightRecorder) {
  record(1010, {.keepLastTicks = 100, .historyBudget = 100});
  ASSERT_GE(lastSpans.size(), 2);
  EXPECT_EQ(lastSpans.back().from, Tick{1000});
  EXPECT_EQ(lastSpans.back().stop, std::nullopt);
  EXPECT_LT(historyBytes, 3 * 6000);
}

TEST_F(DescribedHistory, ThatHasStoppedStaysSoInARecordingThatGoesOn) {
  for (const std::int64_t budget : {100, 1000}) {
    const std::string before = record(80, {.historyBudget = budget});
    Reader earlier(path);
    Recorder recorder = open({});
    while (const TickRecord* tick = earlier.next()) {
      recorder.copy(*tick);
      if (tick->keyframe != nullptr) game.state = tick->keyframe->save;
    }
    for (int tick = 0; tick < 10; ++tick) recorder.step(game);
    recorder.finish(game);
    EXPECT_EQ(check(), before);
  }
}

TEST_F(DescribedHistory, IsKeptForThePackedViewsThatALoopOffers) {
  Recorder recorder = open({.keyframeInterval = 4});
  StepOutput output;
  for (std::int64_t tick = 0; tick < 10; ++tick) {
    recorder.beginTick();
    recorder.offerView(game.state);
    game.step({Tick{tick}}, output);
    recorder.setHash(game.hash());
    recorder.offerView(tick == 5 ? asBytes("[]") : game.state);
    if (recorder.wantsKeyframe()) recorder.copyKeyframe(game.state);
  }
  recorder.finish();
  EXPECT_EQ(check(), "0-5 6-");
}

TEST_F(DescribedHistory, NamesTheFieldAtTheFirstBadTickOrSaysWhyItCannot) {
  game.describedFrom = 5;
  record(100, {.historyBudget = 100});
  const auto verifyWithFaultAt = [&](std::int64_t tick) {
    game.faultAt = tick;
    return verify(path, game);
  };
  const CheckResult exact = verifyWithFaultAt(17);
  EXPECT_EQ(exact.fieldsTick, Tick{17});
  ASSERT_EQ(exact.fields.listed.size(), 1);
  EXPECT_EQ(exact.fields.listed[0].path, "[id=3].x");
  EXPECT_THAT(exact.notes, testing::IsEmpty());

  const std::string stop = std::to_string(lastSpans.at(0).stop.value_or(Tick()).value);
  EXPECT_THAT(verifyWithFaultAt(90).notes.at(0).text, HasSubstr("history stops at tick " + stop));
  EXPECT_THAT(verifyWithFaultAt(2).notes.at(0).text, HasSubstr("history starts only at tick 5"));
}

TEST_F(DescribedHistory, AndKeyframesAllocateNothingLargeInASteadyGame) {
  for (const std::uint32_t rows : {2'000, 20'000, 60'000}) {
    for (const bool waits : {false, true}) {
      game.rows = rows;
      Recorder recorder =
          open({.keyframeInterval = 10, .waitsForKeyframes = waits, .historyBudget = 1 << 20});
      const auto playKeyframes = [&](int count) {
        while (count > 0) {
          recorder.step(game);
          count -= recorder.wantsKeyframe() ? 1 : 0;
        }
      };
      // Each of these goes through a whole chain of deltas.
      playKeyframes(18);
      const int before = largeAllocations;
      playKeyframes(17);
      EXPECT_GT(before, 0);
      // A busy thread makes the recorder skip keyframes. The next delta is then larger than any
      // before, and a buffer grows. That happens a few times at most, and not for each keyframe.
      EXPECT_LE(largeAllocations - before, waits ? 0 : 8) << rows << " rows, waits: " << waits;
    }
  }
}

}  // namespace
}  // namespace replay::test
