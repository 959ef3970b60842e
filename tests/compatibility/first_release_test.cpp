#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

class FirstRelease : public ::testing::Test {
 protected:
  FirstRelease() { must("cp '" + sourcePath("tests/compatibility/files") + "'/* ."); }

  std::string must(const std::string& command) { return mustRun(folder, command); }

  const TempFolder folder;
  const std::string withPlugin = " --model '" SUMS_PLUGIN "'";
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

TEST_F(FirstRelease, ItsFilesVerifyAndEqualANewRecording) {
  must("replay verify finished.rply finished.jsonl journal.rply clip.rply" + withPlugin);
  must("replay record -o new.rply --script finished.rply --seed 3 --keyframe-interval 20" +
       withPlugin + " && replay diff new.rply finished.rply");
  must("replay record -o on.rply --start saved-game.rply --ticks 4 --ai 1" + withPlugin);
  EXPECT_EQ(jsonAt(must("replay state on.rply --at 11 --json" + withPlugin), "state/total"), "109");
}

}  // namespace
}  // namespace replay::test
