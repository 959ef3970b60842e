#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class FirstRelease : public ::testing::Test {
 protected:
  FirstRelease() { must("cp '" + sourcePath("tests/compatibility/files") + "'/* ."); }

  std::string must(const std::string& command) { return mustRun(folder, command); }

  const TempFolder folder;
  const std::string withPlugin = " --model '" V1_PROGRAMS "/libv1_plugin.so'";
  const std::string recorder = "'" V1_PROGRAMS "/v1_recorder' ";
  const std::string client = "'" V1_PROGRAMS "/v1_client' ";
};

TEST_F(FirstRelease, ItsFilesOpenWholeAndSurviveTheTextForm) {
  const std::tuple<std::string, const char*, const char*> files[] = {
      {"finished.rply", "40", "12"}, {"finished.jsonl", "40", "12"}, {"journal.rply", "40", "12"},
      {"clip.rply", "15", "3"},      {"saved-game.rply", "0", "0"},  {"colony.rply", "5", "1"},
      {"colony.jsonl", "5", "1"}};
  for (const auto& [file, ticks, commands] : files) {
    SCOPED_TRACE(file);
    const std::string summary = must("replay inspect --json " + file);
    EXPECT_EQ(jsonAt(summary, "ticks"), ticks);
    EXPECT_EQ(jsonAt(summary, "commands"), commands);
    must("replay check " + file);
    must("replay convert --force -o new.jsonl " + file);
    must("replay diff new.jsonl " + file);
  }
  must("replay diff finished.rply finished.jsonl && replay diff finished.rply journal.rply");
  must("replay diff colony.rply colony.jsonl");
}

TEST_F(FirstRelease, ItsConvertedFilesExportToTheirOriginals) {
  must("replay convert movie.fm2.rply -o new.fm2 && cmp new.fm2 movie.fm2");
  must("replay convert demo.lmp.rply -o new.lmp && cmp new.lmp demo.lmp");
}

TEST_F(FirstRelease, ItsPluginVerifiesItsFilesAndRecordsTheSameGame) {
  must("replay verify finished.rply finished.jsonl journal.rply clip.rply" + withPlugin);
  must("replay record -o new.rply --script finished.rply --seed 3 --keyframe-interval 20" +
       withPlugin + " && replay diff new.rply finished.rply");
  must("replay record -o on.rply --start saved-game.rply --ticks 4 --ai 1" + withPlugin);
  EXPECT_EQ(jsonAt(must("replay state on.rply --at 11 --json" + withPlugin), "state/total"), "109");
}

TEST_F(FirstRelease, ItsCRecorderWritesAndReadsWhatThePluginVerifies) {
  EXPECT_EQ(must(recorder + "c.rply 700"), "total 6990\n400 hashes agree; complete 1\n");
  must("replay verify c.rply" + withPlugin);
}

TEST_F(FirstRelease, ItsCLoopPlaysOnWhenTheDiskFillsOrIsFullFromTheStart) {
  for (const std::string limit : {"4", "0"}) {
    // The output goes through a pipe, so that the size limit does not apply to the file that
    // captures it.
    const Ran ran =
        shell(folder, fmt::format("(ulimit -f {0}; exec {1}{0}.rply 700) | cat", limit, recorder));
    EXPECT_THAT(ran.out, AllOf(HasSubstr("total 6990\n"), HasSubstr("free some space")));
  }
  EXPECT_EQ(shell(folder, "replay verify 4.rply" + withPlugin).status, 3);
  EXPECT_THAT(folder.files(), ::testing::Not(::testing::Contains("0.rply")));
}

TEST_F(FirstRelease, ItsCppClientRuns) {
  must(client);
  must(client + "verify branch.rply");
}

}  // namespace
}  // namespace replay::test
