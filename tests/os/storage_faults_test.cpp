#include <gmock/gmock.h>

#include "faulty_storage.h"
#include "fixtures/counter.h"
#include "fixtures/random_replay.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::ElementsAre;

/// Runs `work` with the first call failing, then the second, and so on until it succeeds. Returns
/// how many runs failed.
int failEachCall(const std::function<void()>& work, const std::function<void()>& afterFault) {
  for (int call = 1;; ++call) {
    SCOPED_TRACE(call);
    try {
      const StorageFault fault(call, true);
      work();
      EXPECT_FALSE(fault.hasStruck);
      return call - 1;
    } catch (const Error& error) {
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

TEST(Faults, AnErrorAtSyncOrCloseIsAnErrorAndKeepsTheOriginal) {
  for (const char* call : {"sync", "close"}) {
    const TempFolder folder;
    folder.write("old.rply", "the old file");
    const StorageFault fault(call);
    for (const char* name : {"old.rply", "new.rply"}) {
      Writer writer(folder / name, {}, {.overwrite = true});
      EXPECT_EQ(errorOf([&] { writer.finish({}); }).code(), ErrorCode::Io) << call;
    }
    EXPECT_THAT(folder.files(), ElementsAre("old.rply"));
    EXPECT_EQ(folder.read("old.rply"), "the old file");
    Recorder recorder(folder / "live.rply", {});
    EXPECT_EQ(errorOf([&] { recorder.finish(); }).code(), ErrorCode::Io) << call;
  }
}

TEST(Faults, ARecorderThatCannotStartLeavesTheOldFile) {
  const TempFolder folder;
  const std::string path = folder.write("old.rply", "the old file");
  EXPECT_THROW(Recorder(path, {.firstTick = {-1}}, {.overwrite = true}), Error);
  EXPECT_THROW(Recorder(folder / "new.rply", {.sources = {"twin", "twin"}}), Error);
  const auto expectOld = [&] {
    EXPECT_THAT(folder.files(), ElementsAre("old.rply"));
    EXPECT_EQ(folder.read("old.rply"), "the old file");
  };
  expectOld();
  std::optional<Recorder> recorder;
  const auto start = [&] { recorder = Recorder(path, {}, {.overwrite = true}); };
  EXPECT_GT(failEachCall(start, expectOld), 1);
}

TEST(Faults, OnADiskThatStaysFullTheGameGetsAnErrorAndTheFileIsReadable) {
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
    if (game.steps == 0) return;
    EXPECT_THAT(folder.files(), ElementsAre("live.rply"));
    Reader reader(folder / "live.rply");
    const WholeReplay found = WholeReplay::read(reader);
    EXPECT_TRUE(found.ticks.size() == 12 || !found.ending.complete);
  };
  EXPECT_GT(failEachCall(record, expectReadable), 18);
}

}  // namespace
}  // namespace replay::test
