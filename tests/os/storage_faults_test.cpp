// Stands in for os/storage_calls.cpp, and fails one call after another.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "fixtures/counter.h"
#include "fixtures/random_replay.h"
#include "os/storage_calls.h"
#include "replay/error.h"
#include "support/files.h"

namespace {

/// The disk is full from the call that brings this to zero on; never if it is negative.
int callsUntilFault = -1;

bool fails() {
  if (callsUntilFault > 0) --callsUntilFault;
  errno = ENOSPC;
  return callsUntilFault == 0;
}

}  // namespace

namespace replay::os::storage {

ssize_t write(int file, Bytes bytes) {
  // A disk that fills up takes a part of the write before.
  const std::size_t count = callsUntilFault == 2 ? (bytes.size() + 1) / 2 : bytes.size();
  return fails() ? -1 : ::write(file, bytes.data(), count);
}
int sync(int /*file*/) { return fails() ? -1 : 0; }
int rename(const char* from, const char* to) { return fails() ? -1 : ::rename(from, to); }
int link(const char* from, const char* to) {
  return fails() ? -1 : ::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
}

}  // namespace replay::os::storage

namespace replay::test {
namespace {

using ::testing::ElementsAre;

/// Runs `work` with the first call failing, then the second, and so on until it succeeds. Returns
/// how many runs failed.
int failEachCall(const std::function<void()>& work, const std::function<void()>& afterFault) {
  for (int call = 1;; ++call) {
    SCOPED_TRACE(call);
    callsUntilFault = call;
    try {
      work();
      callsUntilFault = -1;
      return call - 1;
    } catch (const Error& error) {
      callsUntilFault = -1;
      EXPECT_EQ(error.code(), ErrorCode::Io);
      EXPECT_THAT(error.what(), ::testing::HasSubstr("free some space"));
      afterFault();
    }
  }
}

TEST(Faults, ANewOutputIsWholeOrAbsent) {
  const TempFolder folder;
  const WholeReplay replay = randomReplay(1, 60);
  const auto write = [&] {
    Writer writer(folder / "new.rply", replay.header);
    replay.writeTo(writer);
  };
  EXPECT_GT(failEachCall(write, [&] { EXPECT_THAT(folder.files(), ElementsAre()); }), 3);
  EXPECT_EQ(folder.read("new.rply"), asText(replay.toRply()));
}

TEST(Faults, AFileThatIsBeingReplacedStaysIntact) {
  const TempFolder folder;
  const WholeReplay replay = randomReplay(1, 60);
  const std::string path = folder.write("old.rply", "the old file");
  const auto write = [&] {
    Writer writer(path, replay.header, {.overwrite = true});
    replay.writeTo(writer);
  };
  const auto expectOld = [&] {
    EXPECT_THAT(folder.files(), ElementsAre("old.rply"));
    EXPECT_EQ(folder.read("old.rply"), "the old file");
  };
  EXPECT_GT(failEachCall(write, expectOld), 5);
  EXPECT_EQ(folder.read("old.rply"), asText(replay.toRply()));
}

TEST(Faults, OnAFullDiskTheGameGetsAnErrorAndEveryTickPlayedIsReadable) {
  const TempFolder folder;
  Counter game;
  const auto record = [&] {
    game.start(0, "");
    Recorder recorder(folder / "live.rply", {.model = game.info()},
                      {.overwrite = true, .keyframeInterval = 5});
    for (int tick = 0; tick < 12; ++tick) {
      recorder.add(recorder.source("p1"), asBytes("1"));
      recorder.step(game);
    }
    recorder.finish(game);
  };
  const auto expectReadable = [&] {
    EXPECT_THAT(folder.files(), ElementsAre("live.rply"));
    if (game.steps == 0) return;
    Reader reader(folder / "live.rply");
    EXPECT_GE(std::ssize(WholeReplay::read(reader).ticks), game.steps);
  };
  EXPECT_GT(failEachCall(record, expectReadable), 18);
}

}  // namespace
}  // namespace replay::test
