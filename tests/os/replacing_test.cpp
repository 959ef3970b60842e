#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "os/file.h"
#include "replay/recorder.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

TEST(Replacing, IsRefusedIfTheFileChangedSinceItsStamp) {
  const TempFolder folder;
  const std::string path = folder / "a";
  const std::function<void()> changes[] = {
      [&] { std::rename(folder.write("b", "new").c_str(), path.c_str()); },
      [&] { folder.write("a", "new and longer"); }};
  for (const auto& change : changes) {
    const auto output = os::replaceIfUnchanged(path, os::stampOf(folder.write("a", "old")));
    output->write(asBytes("rewritten"));
    change();
    EXPECT_THAT(messageOf([&] { output->commit(); }), HasSubstr("changed or replaced"));
    EXPECT_THAT(folder.read("a"), HasSubstr("new"));
  }
}

TEST(Replacing, KeepsTheOwnerAndTheMode) {
  const TempFolder folder;
  const std::string path = folder.write("a", "old");
  if (::chown(path.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "only root can give a file away";
  ASSERT_EQ(::chmod(path.c_str(), 0640), 0);
  os::replaceIfUnchanged(path, os::stampOf(path))->commit();
  Recorder(path, {}, {.overwrite = true}).finish();
  struct stat status {};
  ASSERT_EQ(::stat(path.c_str(), &status), 0);
  EXPECT_EQ(std::tuple(status.st_uid, status.st_gid, status.st_mode & 0777),
            std::tuple(1234U, 5678U, 0640U));
}

TEST(Replacing, SparesARecordingThatStartedMeanwhile) {
  const TempFolder folder;
  Writer writer(folder / "a.rply", {}, {.overwrite = true});
  const Recorder recorder(folder / "a.rply", {});
  EXPECT_THAT(messageOf([&] { writer.finish({}); }), HasSubstr("being recorded"));
}

TEST(Replacing, AWriterThatRefusedATickCannotFinishOverTheOriginal) {
  const TempFolder folder;
  Writer writer(folder.write("a.rply", "old"), {}, {.overwrite = true});
  EXPECT_THROW(writer.write({.microseconds = UINT32_MAX}), Error);
  EXPECT_THROW(writer.finish({}), Error);
  EXPECT_EQ(folder.read("a.rply"), "old");
}

}  // namespace
}  // namespace replay::test
