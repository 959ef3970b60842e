#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

class Overwriting : public ::testing::Test {
 protected:
  Overwriting() { mustRun(folder, "replay record -o a.rply --ticks 40"); }

  void expectSpared(const std::string& file, const std::string& command) {
    const std::string before = folder.read(file);
    const Ran ran = shell(folder, command);
    EXPECT_EQ(ran.status, 2) << command;
    EXPECT_THAT(ran.err, HasSubstr(file)) << command;
    EXPECT_EQ(folder.read(file), before) << command;
  }

  const TempFolder folder;
  const std::string saveAsA = R"({"tick":3,"source":"p1","command":{"save":{"slot":"a"}}})";
};

TEST_F(Overwriting, ForceSparesEveryFileThatAnOptionNames) {
  folder.write("rules.json", "{}");
  folder.write("list.txt", "a.rply");
  expectSpared("rules.json", "replay record -o rules.json --config rules.json --force");
  expectSpared("rules.json", "replay minimize a.rply -o rules.json --config rules.json --force");
  expectSpared("list.txt", "replay convert --files-from list.txt -o list.txt --format csv --force");
  expectSpared("a.rply", "replay state a.rply --save ./a.rply --force");
}

TEST_F(Overwriting, AJunitReportReplacesOnlyXml) {
  folder.write("notes.md", "Keep me.");
  expectSpared("notes.md", "replay verify a.rply --junit notes.md");
  mustRun(folder, "replay verify a.rply --junit r.xml && replay verify a.rply --junit r.xml");
}

TEST_F(Overwriting, ARecordingLeavesTheOtherNamesOfItsOutputAlone) {
  const std::string before = folder.read("a.rply");
  mustRun(folder, "ln a.rply backup.rply && replay record -o a.rply --ticks 5 --force");
  EXPECT_EQ(folder.read("backup.rply"), before);
  EXPECT_NE(folder.read("a.rply"), before);
}

TEST_F(Overwriting, ARecordingInProgressIsRefusedAsAnOutput) {
  const Ran ran = shell(folder,
                        "replay record -o live.rply --realtime --ticks 100000 & recorder=$!\n"
                        "until [ -s live.rply ]; do sleep 0.05; done\n"
                        "replay record -o live.rply --ticks 5 --force; echo $?\n"
                        "replay convert a.rply -o live.rply --force; echo $?\n"
                        "kill $recorder; wait");
  EXPECT_THAT(ran.out, ::testing::StartsWith("2\n2\n"));
  EXPECT_THAT(ran.err, HasSubstr("live.rply"));
}

TEST_F(Overwriting, BlessLeavesAFileThatWasReplacedWhileItRan) {
  folder.write("rules.json", R"({"workers":3})");
  mustRun(folder, "replay record -o newer.rply --ticks 7");
  const std::string newer = folder.read("newer.rply");
  // The game replaces a.rply with a newer file when it is asked for its first step.
  folder.write("game.sh", R"(while read -r line; do
      case $line in *firstTick*) [ -e newer.rply ] && mv newer.rply a.rply;; esac
      printf '%s\n' "$line"
    done | replay host)");
  const Ran ran = shell(folder,
                        "replay bless a.rply --config rules.json --accept-rejections "
                        "--model 'exec:sh game.sh'");
  EXPECT_NE(ran.status, 0);
  EXPECT_EQ(folder.read("a.rply"), newer) << ran.out << ran.err;
}

TEST_F(Overwriting, ASavedGameTakesAnotherNameThanThatOfAFile) {
  folder.write("orders.jsonl", saveAsA);
  const std::string before = folder.read("a.rply");
  const Ran ran = shell(folder, "replay record -o b.rply --script orders.jsonl --saves .");
  EXPECT_THAT(ran.err, HasSubstr("went to ./a.2.rply"));
  EXPECT_EQ(folder.read("a.rply"), before);
  EXPECT_EQ(jsonAt(mustRun(folder, "replay inspect a.2.rply --json"), "firstTick"), "4");
}

TEST_F(Overwriting, ASavedGameSparesTheRecordingEvenWithForce) {
  folder.write("orders.jsonl", saveAsA);
  mustRun(folder, "replay record -o a.rply --script orders.jsonl --ticks 9 --saves . --force");
  EXPECT_EQ(jsonAt(mustRun(folder, "replay inspect a.rply --json"), "ticks"), "9");
  mustRun(folder, "replay check a.2.rply");
}

}  // namespace
}  // namespace replay::test
