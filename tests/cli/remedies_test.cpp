// The library names no flag in its messages, and the program does.

#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

TEST(Remedies, AreFlagsInTheProgramsTextAndJson) {
  const TempFolder folder;
  folder.write("old.lmp", std::string("\3\1\7\1\0\0\0\x80", 8));
  folder.write("bare.jsonl", R"({"tick":0,"source":"p1","command":1})");
  for (const auto& [file, remedy] :
       {std::pair("old.lmp", "--input-format doom or --input-format heretic"),
        {"bare.jsonl", "--schema"}}) {
    EXPECT_THAT(shell(folder, std::string("replay inspect ") + file).err, HasSubstr(remedy));
    for (const std::string call :
         {"inspect", "check", "verify", "synctest", "convert --out-dir out --format rply"}) {
      EXPECT_THAT(shell(folder, "replay " + call + " --json " + file).out, HasSubstr(remedy))
          << call;
    }
  }
}

TEST(Remedies, NameNoFlagInTheLibrarysSource) {
  const TempFolder folder;
  // The one flag that is left is how the library starts the program as an emulator. The flags in
  // the files that are left out are for the programs that it runs.
  EXPECT_EQ(mustRun(folder,
                    "grep --exclude=git.cpp --exclude=revision.cpp --exclude='game_files.*' "
                    "--exclude=math_calls.cpp "
                    R"(-rhoE '"[^"]*[ "`]--[a-z-]+|"--[a-z-]+' ')" +
                        sourcePath("libreplay/src") + "'"),
            "\"--libretro-worker\n");
}

}  // namespace
}  // namespace replay::test
