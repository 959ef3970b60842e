// What Microsoft documents, and Wine would forgive.

#include <gmock/gmock.h>

#include "os/paths.h"
#include "os/process.h"
#include "os/shell.h"
#include "os/windows/system.h"
#include "support/errors.h"

namespace replay::os {
namespace {

TEST(WindowsPaths, KeepTheirShare) {
  EXPECT_EQ(normalPath(R"(\\nas\games\a\..\b\)"), "//nas/games/b");
  EXPECT_EQ(normalPath("//nas/games/../../b"), "//nas/games/b");
  EXPECT_EQ(folderOf("//nas/games/a.rply"), "//nas/games/");
  EXPECT_EQ(folderOf("//nas/games/"), "//nas/games/");
  EXPECT_EQ(joinPath("//nas/games", "a.rply"), "//nas/games/a.rply");
  EXPECT_EQ(joinPath("//nas/games/a", "/b"), "//nas/games/b");
  EXPECT_EQ(joinPath("//nas/games/a", "C:/b"), "C:/b");
  EXPECT_EQ(joinPath("C:/a", "//nas/games/b"), "//nas/games/b");
  EXPECT_EQ(relativePath("//NAS/games/a/b", "//nas/games/c"), "../a/b");
  EXPECT_EQ(relativePath("//nas/music/a", "//nas/games/a"), "");
}

TEST(WindowsCommands, HaveBackslashesOnlyInTheNamesOfPrograms) {
  for (const auto& [given, wanted] : std::map<std::string, std::string>{
           {"./game", R"(.\game)"},
           {"old/replay host --model a/b.dll", R"(old\replay host --model a/b.dll)"},
           {R"("my games/a&b/run" /fast)", R"("my games\a&b\run" /fast)"},
           {"cd /d x && (bin/a || bin/b) | c/d", R"(cd /d x && (bin\a || bin\b) | c\d)"},
           {"a/b>c/d 2>&1 e/f ^& g/h", R"(a\b>c/d 2>&1 e/f ^& g/h)"},
           {R"(set "A=b/c&d/e" & rd/s/q out)", R"(set "A=b/c&d/e" & rd/s/q out)"}}) {
    EXPECT_EQ(withNativeProgramNames(given), wanted);
  }
}

TEST(WindowsCommands, ThatEndByThemselvesLeaveTheirServersRunning) {
  const TemporaryFolder folder(temporaryFolder());
  const std::string asked = joinPath(folder.path(), "asked");
  const std::string answered = joinPath(folder.path(), "answered");
  writeFile(joinPath(folder.path(), "server.bat"),
            ":wait\r\nif not exist asked goto wait\r\nren asked answered\r\n");
  ASSERT_EQ(capture({.shellCommand = inFolder(folder.path(), "start /b cmd /c server.bat")}).status,
            0);
  writeFile(asked, "");
  for (int tries = 0; tries < 1200 && !exists(answered); ++tries) ::Sleep(50);
  EXPECT_TRUE(exists(answered));
}

TEST(WindowsErrors, KeepTheirNumberWhereErrnoHasNone) {
  for (const DWORD number : {ERROR_BAD_NET_NAME, ERROR_INVALID_PARAMETER, ERROR_CRC}) {
    const auto failure = test::messageOf([&] {
      ::SetLastError(number);
      failWithLastError("a.rply", "open it");
    });
    EXPECT_THAT(failure, testing::HasSubstr("(Windows error " + std::to_string(number) + ")"));
  }
}

}  // namespace
}  // namespace replay::os
