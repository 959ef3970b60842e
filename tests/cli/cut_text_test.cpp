#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

class CutText : public testing::Test {
 protected:
  /// Writes `game.jsonl`, and `old.jsonl`, which is the same replay as version 0.1.0 wrote it.
  CutText() {
    mustRun(folder, R"(replay record -o game.rply --ticks 60 --keyframe-interval 25
        replay convert game.rply -o game.jsonl
        sed -e '/"boundary"/d' -e '1s/"writtenTicks":60,//' game.jsonl > old.jsonl)");
  }

  /// Saves the output of the shell command `edit` as `a.jsonl`, and returns the status of
  /// `command`.
  int statusAfter(const std::string& edit, const std::string& command = "verify a.jsonl") const {
    mustRun(folder, "(" + edit + ") > a.jsonl");
    return shell(folder, "replay " + command).status;
  }

  TempFolder folder;
};

TEST_F(CutText, IsIncompleteForEveryCommand) {
  for (const std::string cut : {"head -n 30", "head -n -1", "head -n -2", "head -c -40"}) {
    SCOPED_TRACE(cut);
    for (const std::string command :
         {"verify a.jsonl", "check a.jsonl", "inspect a.jsonl", "diff a.jsonl a.jsonl",
          "bless a.jsonl -o b.rply --force", "convert a.jsonl -o b.jsonl --force"}) {
      EXPECT_EQ(statusAfter(cut + " game.jsonl", command), 3) << command;
    }
    mustRun(folder, "replay verify b.jsonl");
  }
  EXPECT_EQ(statusAfter("head -n 1 game.jsonl", "check a.jsonl"), 3);
}

TEST_F(CutText, IsNotWhatScriptsMakeOfWholeText) {
  for (const std::string file : {" game.jsonl", " old.jsonl"}) {
    for (const std::string edit :
         {R"(grep -v '"command":')", "grep -v keyframe", R"(grep -v '"hash"')",
          R"(grep -E '"replay"|"command"')", R"(grep -E '"replay"|"command"|"hash"')",
          R"(sed '$a{"tick":59,"marker":"mine"}')", R"(sed '1s/"ticks":60/"ticks":90/')",
          R"(sed -e '1s/"ticks":60/"ticks":20/' -e '/"tick":20,/,$d')",
          R"(sed -e '1s/"ticks":60,//' -e 30q)"}) {
      EXPECT_EQ(statusAfter(edit + file, "check a.jsonl"), 0) << edit << file;
    }
  }
  EXPECT_EQ(mustRun(folder, R"(tail -n +2 game.jsonl | sed '/"tick":/d')"), "");
}

TEST_F(CutText, OfTheFirstReleaseIsIncompleteWhereItsHashesBreakOff) {
  EXPECT_EQ(statusAfter("cat old.jsonl"), 0);
  EXPECT_EQ(statusAfter(R"(sed '/"tick":40,/,$d' old.jsonl)"), 3);
  // This is how the recording of a game that crashed in its last tick ends.
  EXPECT_EQ(statusAfter(R"(sed '/"tick":59,/,$d' old.jsonl)", "check a.jsonl"), 0);
}

}  // namespace
}  // namespace replay::test
