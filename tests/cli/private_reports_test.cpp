#include <gtest/gtest.h>

#include "support/shell.h"

namespace replay::test {
namespace {

TEST(PrivateReports, AreReadableByNoMoreAccountsThanTheirInputs) {
  const TempFolder folder;
  EXPECT_EQ(mustRun(folder, R"(umask 022; mkdir games
    { replay record -o games/a.rply --ticks 5
      replay verify games --junit open.xml --json > results.json
      cp open.xml old.xml
      cp games/a.rply games/b.rply
      chmod 600 games/b.rply results.json
      replay verify games/b.rply --junit new.xml
      replay verify games --junit old.xml
      replay verify --merge results.json --junit merged.xml
      replay bless games --dry-run --markdown summary.md; } > log
    stat -c %a open.xml new.xml old.xml merged.xml summary.md)"),
            "644\n600\n600\n600\n600\n");
}

}  // namespace
}  // namespace replay::test
