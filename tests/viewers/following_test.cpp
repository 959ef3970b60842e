#include <gmock/gmock.h>

#include "background.h"
#include "colony/colony.h"
#include "os/file.h"
#include "replay/recorder.h"
#include "spectate/followed_replay.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

class FlightFollower : public ::testing::Test {
 protected:
  void play(int ticks) {
    for (; ticks > 0; --ticks) recorder.step(*model);
  }
  static std::unique_ptr<Model> started() {
    std::unique_ptr<Model> colony = colony::factory().create();
    colony->start(7, "");
    return colony;
  }

  const TempFolder folder;
  const std::string path = folder / "game.rply";
  const std::unique_ptr<Model> model = started();
  Recorder recorder{
      path, {.model = model->info(), .seed = 7}, {.keepLastTicks = 20, .waitsForKeyframes = true}};
};

TEST_F(FlightFollower, GetsEveryTickWithItsOutcomeThroughEachReplacement) {
  // The game moves on more slowly than the follower reads.
  int reads = 0;
  spectate::FollowedReplay followed(path, [&] {
    if (++reads % 4 != 0 || recorder.nextTick() > Tick{150}) return true;
    play(1);
    if (recorder.nextTick() > Tick{150}) recorder.finish(*model);
    return true;
  });
  spectate::relay(followed, os::createInPlace(folder / "copy.rply", false));
  EXPECT_THAT(mustRun(folder, "replay verify copy.rply"), HasSubstr("ok, 151 ticks, 151 hashes"));
}

TEST_F(FlightFollower, AndASpectatorPrintCommandsUntilTheRecordingEnds) {
  play(2);
  const Background server(folder, "replay serve game.rply --port 0");
  Background follower(folder, "replay inspect --commands --follow game.rply");
  Background spectator(folder, "replay inspect --commands " + server.url());
  for (int round = 0; round < 12; ++round) {
    const std::string word = "round" + std::to_string(round) + ".";
    recorder.add(recorder.source("p" + std::to_string(round)),
                 model->info().commandSchema.fromJson(R"({"chat":{"text":")" + word + "\"}}"));
    play(9);
    follower.awaitOutput(word);
    spectator.awaitOutput(word);
  }
  recorder.finish(*model);
  EXPECT_EQ(follower.wait(), 0) << follower.output();
  EXPECT_EQ(spectator.wait(), 0) << spectator.output();
}

TEST_F(FlightFollower, ThatHasFallenTooFarBehindEndsIncomplete) {
  play(2);
  spectate::FollowedReplay followed(path, [] { return true; });
  play(200);
  recorder.finish(*model);
  Tick expected;
  while (const TickRecord* record = followed.next()) {
    ASSERT_EQ(record->tick, expected);
    ++expected;
  }
  EXPECT_FALSE(followed.ending().complete);
}

}  // namespace
}  // namespace replay::test
