#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "fixtures/counter.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::ExitedWithCode;
using ::testing::KilledBySignal;

class FatalSignal : public ::testing::Test {
 protected:
  Recorder& playThreeTicks(const RecorderOptions& options = {.notesSignals = true}) {
    recorder.emplace(path, Header{.model = game.info()}, options);
    for (int tick = 0; tick < 3; ++tick) recorder->step(game);
    return *recorder;
  }
  [[nodiscard]] Ending ending() const {
    Reader reader(path);
    return WholeReplay::read(reader).ending;
  }

  const TempFolder folder;
  const std::string path = folder / "game.rply";
  Counter game;
  static inline std::optional<Recorder> recorder;
  void TearDown() override { recorder.reset(); }
};

TEST_F(FatalSignal, IsNotedWithTheGamesFramesAndStillEndsTheProcess) {
  const auto play = [&] {
    playThreeTicks({.rollbackWindow = 4, .notesSignals = true});
    std::abort();
  };
  EXPECT_EXIT(play(), KilledBySignal(SIGABRT), "");
  const Crash crash = crashOf(ending()).value();
  EXPECT_EQ(crash.kind, Crash::Kind::Signal);
  EXPECT_EQ(crash.type, "SIGABRT");
  EXPECT_EQ(crash.tick, Tick{2});
  EXPECT_EQ(crash.stack.at(0).module, "sim_tests");
  EXPECT_EQ(Reader(path).tickCount(), 3);
}

TEST_F(FatalSignal, IsNotTakenUnlessThatIsAskedFor) {
  EXPECT_EXIT((playThreeTicks({}), std::abort()), KilledBySignal(SIGABRT), "");
  EXPECT_FALSE(crashOf(ending()));
}

TEST_F(FatalSignal, OnAnotherThreadStaysWhileTheGameStepsOn) {
  const auto play = [&] {
    // This stands for a crash reporter, during which the other threads still run.
    std::signal(SIGTRAP, [](int) {});
    playThreeTicks();
    std::thread([] { std::raise(SIGTRAP); }).join();
    recorder->step(game);
    ::_exit(9);
  };
  EXPECT_EXIT(play(), ExitedWithCode(9), "");
  EXPECT_EQ(crashOf(ending()).value().type, "SIGTRAP");
}

TEST_F(FatalSignal, ThatAnEarlierHandlerDealsWithLeavesNoTrace) {
  static volatile std::sig_atomic_t calls = 0;
  const auto count = +[](int) { calls = calls + 1; };
  const auto usual = std::signal(SIGTRAP, count);
  playThreeTicks();
  std::raise(SIGTRAP);
  EXPECT_EQ(calls, 1);
  recorder->step(game);
  EXPECT_THAT(ending().attachments, testing::IsEmpty());
  recorder->finish(game);
  recorder.reset();
  EXPECT_EQ(ending(), Ending());
  EXPECT_EQ(std::signal(SIGTRAP, usual), count);
}

TEST_F(FatalSignal, CanBeNotedByTheGamesOwnHandler) {
  const auto usual = std::signal(SIGTERM, [](int signal) { recorder->noteSignal(signal); });
  playThreeTicks({});
  std::raise(SIGTERM);
  std::signal(SIGTERM, usual);
  EXPECT_EQ(crashOf(ending()).value().type, "SIGTERM");
  recorder->finish(game);
  EXPECT_EQ(crashOf(ending()).value().type, "SIGTERM");
}

}  // namespace
}  // namespace replay::test
