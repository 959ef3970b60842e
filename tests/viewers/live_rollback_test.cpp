#include <gmock/gmock.h>

#include "background.h"
#include "colony/colony.h"
#include "replay/recorder.h"
#include "support/files.h"

namespace replay::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A colony in which each tick is first played on a wrong guess.
class LiveRollback : public testing::Test {
 protected:
  void begin(std::int64_t keepLastTicks) {
    model->start(7, "");
    RecorderOptions options{.keyframeInterval = 10};
    options.overwrite = options.waitsForKeyframes = true;
    options.keepLastTicks = keepLastTicks;
    options.rollbackWindow = 4;
    recorder = std::make_unique<Recorder>(folder / "game.rply",
                                          Header{.model = model->info(), .seed = 7}, options);
  }
  void say(const std::string& text) {
    recorder->add(recorder->source("p1"),
                  model->info().commandSchema.fromJson(R"({"chat":{"text":")" + text + "\"}}"));
    recorder->step(*model);
  }
  void play(int ticks) {
    for (; ticks > 0; --ticks) {
      const Tick tick = recorder->nextTick();
      const Buffer save = model->save().value();
      say("guess");
      ASSERT_TRUE(model->load(save));
      recorder->rewind(tick);
      say("true" + std::to_string(tick.value) + ".");
      recorder->confirm(tick);
    }
  }

  const TempFolder folder;
  const std::unique_ptr<Model> model = colony::factory().create();
  std::unique_ptr<Recorder> recorder;
};

TEST_F(LiveRollback, FollowersAndSpectatorsSeeOnlyFinalTicksThoughTheGameDies) {
  for (const std::int64_t keepLastTicks : {0, 20}) {
    SCOPED_TRACE(keepLastTicks);
    begin(keepLastTicks);
    play(6);
    const Background server(folder, "replay serve game.rply --port 0");
    Background follower(folder, "replay inspect --commands --follow game.rply");
    Background early(folder, "replay inspect --commands " + server.url());
    for (int round = 0; round < 5; ++round) {
      const std::string word = "true" + std::to_string(round * 10 + 1) + ".";
      follower.awaitOutput(word);
      early.awaitOutput(word);
      play(10);
    }
    early.awaitOutput("true51.");
    Background late(folder, "replay inspect --commands " + server.url());
    late.awaitOutput("true51.");
    for (int tick = 0; tick < 3; ++tick) say("guess");
    recorder.reset();
    for (Background* each : {&follower, &early, &late}) {
      EXPECT_EQ(each->wait(), 3);
      EXPECT_THAT(each->output(), testing::AllOf(HasSubstr("true55."), Not(HasSubstr("guess"))));
    }
    EXPECT_THAT(follower.output(), HasSubstr("from tick 56 on"));
    EXPECT_THAT(late.output(), Not(HasSubstr("true39.")));
  }
}

TEST(KilledRollback, FollowingGivesTheFinalTicksThatOnlyPlaysHold) {
  const TempFolder folder;
  mustRun(folder, "cp '" + sourcePath("formats/conformance/journal-with-plays.rply") + "' a.rply");
  const Background server(folder, "replay serve a.rply --port 0");
  Background follower(folder, "replay inspect --commands --follow a.rply");
  Background spectator(folder, "replay inspect --commands " + server.url());
  follower.awaitOutput("tick 3 ");
  // A file whose recorder was never seen is followed until it is deleted.
  mustRun(folder, "rm a.rply");
  for (Background* each : {&follower, &spectator}) {
    EXPECT_EQ(each->wait(), 3);
    EXPECT_THAT(each->output(),
                testing::AllOf(HasSubstr("tick 5  p3"), Not(HasSubstr("tick 6  p3"))));
  }
}

}  // namespace
}  // namespace replay::test
