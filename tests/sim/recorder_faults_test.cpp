#include <gmock/gmock.h>

#include "fixtures/counter.h"
#include "sim/model_wrapper.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

/// A Counter that runs `inStep` before each step.
class Meddled final : public ModelWrapper {
 public:
  Meddled() : ModelWrapper(std::make_unique<Counter>()) { model_.start(0, ""); }
  void step(const StepInput& input, StepOutput& output) override {
    inStep(input);
    model_.step(input, output);
  }

  std::function<void(const StepInput&)> inStep = [](const StepInput&) {};
};

class RecorderFaults : public ::testing::Test {
 protected:
  const TempFolder folder;
  const std::string path = folder / "game.rply";
  Meddled game;
};

TEST_F(RecorderFaults, StoresNoHashOnceTheGameGoesOnAfterAnException) {
  Recorder recorder(path, {.model = game.info()});
  game.inStep = [](const StepInput& input) {
    if (input.tick.value == 2) throw std::out_of_range("boom");
  };
  recorder.step(game);
  recorder.step(game);
  EXPECT_THROW(recorder.step(game), std::out_of_range);
  recorder.step(game);
  recorder.finish(game);
  ASSERT_NE(recorder.failure(), nullptr);
  EXPECT_THAT(recorder.failure()->what(), HasSubstr("tick 2: the replay's hashes stop here"));
  Reader reader(path);
  std::vector<std::size_t> hashCounts;
  while (const TickRecord* tick = reader.next()) hashCounts.push_back(tick->hashes.size());
  EXPECT_THAT(hashCounts, testing::ElementsAre(1, 1, 0, 0));
}

TEST_F(RecorderFaults, KeepsTheNamesOfSourcesInPlaceWhileTheGameAddsMore) {
  Recorder recorder(path, {.model = game.info(), .sources = {"p1"}});
  game.inStep = [&](const StepInput& input) {
    for (int each = 0; each < 100; ++each) recorder.source("new" + std::to_string(each));
    EXPECT_EQ(input.sources.front(), "p1");
    EXPECT_EQ(input.sources.data(), recorder.sources().data());
  };
  recorder.step(game);
  EXPECT_EQ(recorder.sources().size(), 1);
  recorder.step(game);
  EXPECT_EQ(recorder.sources().size(), 101);
}

TEST_F(RecorderFaults, EndsAFlightRecordingWhoseTwinPlaysDifferently) {
  const auto createTwin = [] {
    auto twin = std::make_unique<Counter>();
    twin->slipsAt = Tick{7};
    return twin;
  };
  Recorder recorder(path, {.model = game.info()}, {.keepLastTicks = 10, .createTwin = createTwin});
  for (int tick = 0; tick < 9; ++tick) recorder.step(game);
  EXPECT_THAT(messageOf([&] { recorder.step(game); }), HasSubstr("from its save of tick 4"));
  EXPECT_EQ(Reader(path).header().firstTick, Tick{0});
}

}  // namespace
}  // namespace replay::test
