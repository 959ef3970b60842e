#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>

#include "fixtures/counter.h"
#include "os/file.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

TEST(Recorder, LetsTheGamePlayOnWhenThereIsNoFileOrItsPipeIsClosed) {
  const TempFolder folder;
  const std::string pipe = folder / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  for (const std::string& target : {pipe, folder / "no/such/folder.rply"}) {
    os::Descriptor listener(::open(pipe.c_str(), O_RDONLY | O_NONBLOCK));
    Counter game;
    Recorder recorder(target, {.model = game.info()}, {.throwsOnFailure = false});
    listener = os::Descriptor();
    for (int tick = 0; tick < 5; ++tick) {
      recorder.add(recorder.source("p1"), asBytes("2"));
      recorder.step(game);
    }
    recorder.finish(game);
    EXPECT_EQ(game.total, 10);
    ASSERT_NE(recorder.failure(), nullptr);
    EXPECT_THAT(recorder.failure()->what(), HasSubstr(target + ": cannot"));
  }
}

TEST(Recorder, LeavesTheCommandThatKilledTheGame) {
  const TempFolder folder;
  const auto playUntilKilled = [&] {
    Recorder recorder(folder / "live.rply", {.model = Counter().info()});
    for (int tick = 0;; ++tick) {
      if (tick % 2 == 0) recorder.add(recorder.source("p1"), asBytes(std::to_string(tick)));
      recorder.beginTick();
      if (tick == 50) std::raise(SIGKILL);
      recorder.setHash(tick);
    }
  };
  EXPECT_EXIT(playUntilKilled(), ::testing::KilledBySignal(SIGKILL), "");
  Reader reader(folder / "live.rply");
  WholeReplay left = WholeReplay::read(reader);
  EXPECT_FALSE(left.ending.complete);
  ASSERT_EQ(left.ticks.size(), 51);
  EXPECT_EQ(asText(left.ticks.back().record().commands[0].payload), "50");
}

}  // namespace
}  // namespace replay::test
