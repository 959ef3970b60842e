#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

Ran check(const TempFolder& folder) {
  return shell(folder, "'" + sourcePath("tools/check-model-includes") + "' .");
}

TEST(ModelIncludes, FailForAClockIoAThreadOrAView) {
  const TempFolder folder;
  folder.write("game/rules.h", "#include <vector>\n#include \"gameplay/pool.h\"\n");
  EXPECT_EQ(check(folder).status, 0);
  for (const std::string header : {"<chrono>", "<time.h>", "<fstream>", "<cstdio>", "<thread>",
                                   "<ncurses.h>", "\"os/file.h\"", "\"colony/../src/os/file.h\""}) {
    folder.write("game/bad.cpp", "#include <array>\n  #  include " + header + "\n");
    const Ran ran = check(folder);
    EXPECT_EQ(ran.status, 1) << header;
    EXPECT_THAT(ran.err, testing::HasSubstr("game/bad.cpp:2:"));
  }
}

TEST(ModelIncludes, FailWhenThereIsNothingToCheck) { EXPECT_EQ(check(TempFolder()).status, 2); }

}  // namespace
}  // namespace replay::test
