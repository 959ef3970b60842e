#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "fixtures/counter.h"
#include "replay/verify.h"
#include "support/files.h"

namespace replay::test {
namespace {

/// Runs `work` in a forked child, and returns what it does.
bool inChild(const std::function<bool()>& work) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(work() ? 0 : 1);
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0;
}

TEST(ForkedChild, NeitherWritesNorFinishesItsParentsRecording) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer's allocator can stay locked in a fork of a process with threads";
#endif
  for (const std::int64_t span : {0, 8}) {
    const TempFolder folder;
    const std::string path = folder / "game.rply";
    Counter game;
    std::optional<Recorder> recorder(
        std::in_place, path, Header{.model = game.info()},
        RecorderOptions{.throwsOnFailure = false, .keepLastTicks = span});
    for (int tick = 0; tick < 30; ++tick) {
      recorder->add(recorder->source("p1"), asBytes("1"));
      recorder->step(game);
      EXPECT_TRUE(inChild([&] {
        if (tick % 3 == 0) recorder->step(game);
        if (tick % 2 == 0) recorder->finish(game);
        const bool hasFailed = recorder->failure() != nullptr;
        recorder.reset();
        return hasFailed == (tick % 3 == 0);
      }));
      ASSERT_FALSE(verify(path, *std::make_unique<Counter>()).isOk());
    }
    recorder->finish(game);
    EXPECT_EQ(recorder->failure(), nullptr);
    const CheckResult result = verify(path, game);
    EXPECT_TRUE(result.isOk()) << describe(result);
    EXPECT_EQ(Reader(path).header().firstTick + result.ticks, Tick{30});
  }
}

TEST(ForkedChild, DoesNotKeepAClosedRecordingLocked) {
  const TempFolder folder;
  std::optional<Recorder> recorder(std::in_place, folder / "game.rply", Header());
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const pid_t child = ::fork();
  if (child == 0) {
    ::close(ends[1]);
    ::_exit(static_cast<int>(::read(ends[0], ends.data(), 1)));
  }
  recorder.reset();
  EXPECT_NO_THROW(Recorder(folder / "game.rply", {}, {.overwrite = true}));
  for (const int end : ends) ::close(end);
  ::waitpid(child, nullptr, 0);
}

}  // namespace
}  // namespace replay::test
