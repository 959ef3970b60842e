#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Batch : public ::testing::Test {
 protected:
  Batch() {
    mustRun(folder,
            "mkdir -p 'in/deep er' && replay record -o in/a.rply --ticks 40 && "
            "replay record -o 'in/deep er/B.RPLY' --ticks 50");
    folder.write("in/README.txt", "Not a replay.");
    folder.write("in/results.jsonl", R"({"file":"a.rply"})");
  }

  [[nodiscard]] std::vector<std::string> outputs() const {
    return shell(folder, "cd out 2>/dev/null && find . -type f | sort").lines();
  }

  const TempFolder folder;
  const std::string convert = "replay convert --out-dir out --format jsonl ";
};

TEST_F(Batch, KeepsTheFoldersStructureAndGoesOnPastABadFile) {
  folder.write("in/broken.rply", "nonsense");
  const Ran ran = shell(folder, convert + "in -j 2 --json");
  EXPECT_EQ(ran.status, 2);
  ASSERT_EQ(ran.lines().size(), 3);
  EXPECT_EQ(jsonAt(ran.lines()[0], "output"), "out/a.jsonl");
  EXPECT_THAT(jsonAt(ran.lines()[1], "error"), HasSubstr("in/broken.rply"));
  EXPECT_THAT(ran.err, HasSubstr("3 files, 2 converted, 1 failed"));
  EXPECT_THAT(outputs(), ElementsAre("./a.jsonl", "./deep er/B.jsonl"));
  mustRun(folder, "replay diff 'in/deep er/B.RPLY' 'out/deep er/B.jsonl'");
}

TEST_F(Batch, AnIncompleteInputGivesItsTicksAndStatus3) {
  mustRun(folder, "head -c -10 in/a.rply > in/cut.rply");
  EXPECT_EQ(shell(folder, convert + "in").status, 3);
  mustRun(folder, "replay diff in/a.rply out/cut.jsonl");
}

TEST_F(Batch, ResumesWithSkipExisting) {
  folder.write("out/a.jsonl", "done before");
  EXPECT_EQ(shell(folder, convert + "in/a.rply").status, 2);
  EXPECT_THAT(mustRun(folder, convert + "in --skip-existing"), HasSubstr("1 converted, 1 skipped"));
  EXPECT_EQ(folder.read("out/a.jsonl"), "done before");
}

TEST_F(Batch, ResumesInPlace) {
  mustRun(folder, "replay convert in/a.rply -o in/a.jsonl");
  EXPECT_THAT(mustRun(folder, "replay convert in --out-dir in --format jsonl --skip-existing"),
              HasSubstr("1 converted, 1 skipped"));
}

TEST_F(Batch, AnEmptyFolderIsOneFailedInput) {
  const Ran ran = shell(folder, "mkdir empty; replay check empty in/a.rply --json");
  EXPECT_EQ(ran.status, 2);
  ASSERT_EQ(ran.lines().size(), 2);
  EXPECT_THAT(jsonAt(ran.lines()[0], "error"), HasSubstr("no replay in this folder"));
}

TEST_F(Batch, AnInputFormatLeavesFilesWithASignatureAlone) {
  folder.write("in/early.lmp", std::string("\3\1\7\1\0\0\0\x19\0\0\0\x80", 12));
  EXPECT_EQ(shell(folder, "replay check in").status, 2);
  EXPECT_THAT(mustRun(folder, convert + "in --input-format doom"), HasSubstr("3 converted"));
  mustRun(folder, "replay diff in/early.lmp out/early.jsonl --input-format doom");
}

TEST_F(Batch, AGamesNameSettlesOnlyTheDemosThatHaveNoVersion) {
  folder.write("in/heretic.lmp", std::string("\3\1\7\1\0\0\0\x19\0\0\0\0\0\x80", 14));
  folder.write("in/doom.lmp", std::string("\x6d\3\1\7\0\0\0\0\0\1\0\0\0\x19\0\0\0\x80", 18) +
                                  std::string("PWAD\0\0\0\0\x0c\0\0\0-iwad \x1b.wad\n", 24));
  mustRun(folder, convert + "in --input-format heretic");
  EXPECT_EQ(jsonAt(mustRun(folder, "replay inspect out/heretic.jsonl --json"), "model"), "heretic");
  EXPECT_EQ(jsonAt(mustRun(folder, "replay inspect out/doom.jsonl --json"), "model"), "doom");
  const std::string summary = mustRun(folder, "replay inspect out/doom.jsonl");
  EXPECT_THAT(summary, HasSubstr("commandLine  -iwad "));
  EXPECT_THAT(summary, ::testing::Not(HasSubstr("\x1b")));
}

TEST_F(Batch, ReadsEditorsProjectsAndNamesWhatItSkips) {
  const std::string movie = "version 3\nport1 0\nlength 2\n|0|........|||\n|0|.......A|||\n";
  folder.write("in/run.fm2", movie);
  folder.write("in/run.FM3", movie + "greenzone");
  folder.write("in/cut.tasproj", "PK");
  folder.write("in/old.fcm", "FCM");
  const Ran ran = shell(folder, convert + "in");
  EXPECT_THAT(outputs(), ::testing::IsSupersetOf({"./run.jsonl", "./run.fm3.jsonl"}));
  EXPECT_THAT(ran.err, HasSubstr("in/cut.tasproj: "));
  EXPECT_THAT(ran.err,
              HasSubstr("skipped 2 files not known as a replay by name: README.txt, old.fcm"));
  EXPECT_THAT(shell(folder, "replay truncate in/run.FM3 --to 0 -o short.fm3").err,
              HasSubstr("short.fm3: left out TAS Editor's data"));
}

TEST_F(Batch, ADryRunWritesNothing) {
  EXPECT_THAT(mustRun(folder, convert + "in --dry-run"), HasSubstr("in/a.rply -> out/a.jsonl"));
  EXPECT_EQ(shell(folder, "test -e out").status, 1);
}

TEST_F(Batch, TwoInputsWithOneOutputAreRefusedBeforeAnythingIsWritten) {
  mustRun(folder, "replay convert in/a.rply -o 'in/deep er/B.jsonl'");
  const Ran ran = shell(folder, convert + "in");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("B.RPLY"), HasSubstr("would both become")));
  EXPECT_THAT(outputs(), ElementsAre());
}

TEST_F(Batch, KeepPathsTellsFilesOfOneNameApart) {
  mustRun(folder, "cp in/a.rply 'in/deep er/a.rply'");
  mustRun(folder, "find in -name a.rply | " + convert + "- --keep-paths");
  EXPECT_THAT(outputs(), ElementsAre("./in/a.jsonl", "./in/deep er/a.jsonl"));
}

TEST_F(Batch, DoesNotConvertItsOwnOutputsWhenTheyLieInsideTheInput) {
  const std::string intoItself = "replay convert in --out-dir in/text --format jsonl --force";
  mustRun(folder, intoItself);
  EXPECT_THAT(mustRun(folder, intoItself), HasSubstr("2 files, 2 converted"));
}

TEST_F(Batch, FollowsLinksToFoldersButNotInCircles) {
  mustRun(folder,
          "mkdir more && cp in/a.rply more && ln -s ../more in/link && ln -s ../in more/up");
  mustRun(folder, convert + "in");
  EXPECT_THAT(outputs(), ElementsAre("./a.jsonl", "./deep er/B.jsonl", "./link/a.jsonl"));
}

TEST_F(Batch, SaysThatItLeavesOutJsonLinesWithNoHeader) {
  const Ran ran = shell(folder, "replay check in");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("left out 1 .jsonl file"), HasSubstr("results.jsonl")));
}

TEST_F(Batch, AnEmptyFileIsTrouble) {
  folder.write("in/empty.rply", "");
  EXPECT_EQ(shell(folder, "replay check in").status, 2);
}

TEST_F(Batch, TakesPathsFromStandardInput) {
  mustRun(folder, R"(printf 'in/a.rply\r\n\r\n' | )" + convert + "-");
  mustRun(folder, "find in -name '*.RPLY' -print0 | " + convert + "--files-from -");
  EXPECT_THAT(outputs(), ElementsAre("./B.jsonl", "./a.jsonl"));
}

}  // namespace
}  // namespace replay::test
