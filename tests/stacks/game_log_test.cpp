#include "hosts/game_log.h"

#include <gmock/gmock.h>

#include "hosts/source_loops.h"
#include "os/stacks.h"

namespace replay::test {
namespace {

using testing::ElementsAre;

std::string stackLine(const std::string& frames) {
  return std::string(os::stackLineStart) + frames + "\n";
}

TEST(GameLog, PicksOutAStackLineHoweverTheStreamIsCut) {
  const std::string text =
      "one\nhalf" + stackLine(R"([{"function":"f","line":2}])") + "way\n\036own\n";
  for (std::size_t cut = 0; cut <= text.size(); ++cut) {
    GameLog log;
    const std::string first = log.add(text.substr(0, cut));
    EXPECT_EQ(first + log.add(text.substr(cut)), "one\nhalfway\n\036own\n");
    EXPECT_THAT(log.stacks, ElementsAre(Stack{{"f", "", 2}}));
    EXPECT_THAT(log.lastLines(), ElementsAre("one", "halfway"));
  }
}

TEST(GameLog, KeepsAnAssertionsTextBehindAFlushedBuffer) {
  GameLog log;
  log.add("Assertion failed\n" + stackLine(R"([{"function":"f"}])") + "1\n2\n3\n4\n5\n6\n7\n");
  EXPECT_THAT(log.lastLines(),
              ElementsAre("Assertion failed", "...", "2", "3", "4", "5", "6", "7"));
}

TEST(GameLog, KeepsLinesWholeHoweverTwoPipesTakeTurns) {
  const std::string errors = "terminate called after 'int'\n" + stackLine(R"([{"function":"f"}])");
  const std::string output = "doing wait\ndoing throw\nloading";
  for (std::size_t errorCut = 0; errorCut < errors.size(); ++errorCut) {
    for (std::size_t outputCut = 0; outputCut < output.size(); ++outputCut) {
      GameLog log;
      log.addFromPipe(errors.substr(0, errorCut), false);
      log.addFromPipe(output.substr(0, outputCut), true);
      log.addFromPipe(errors.substr(errorCut), false);
      log.addFromPipe(output.substr(outputCut), true);
      ASSERT_THAT(log.stacks, ElementsAre(Stack{{"f"}}));
      std::vector<std::string> lines = log.lastLines();
      ASSERT_EQ(std::erase(lines, "terminate called after 'int'"), 1);
      ASSERT_THAT(lines, ElementsAre("doing wait", "doing throw", "loading"));
    }
  }
}

TEST(GameLog, ReadsTheDumpOfPythonsFaulthandler) {
  GameLog log;
  log.add(R"(Fatal Python error: Segmentation fault

Current thread 0x00007f12 (most recent call first):
  File "/a/game.py", line 12 in hit
  File "/a/game.py", line 30 in <module>

Thread 0x00007f13 (most recent call first):
  File "/a/sound.py", line 3 in play
)");
  EXPECT_EQ(log.pythonDump(), (Stack{{"hit", "/a/game.py", 12}, {"<module>", "/a/game.py", 30}}));
  EXPECT_THAT(log.lastLines(), ElementsAre("Fatal Python error: Segmentation fault"));
}

TEST(SourceLoops, FindsTheLoopsThatHoldAllLines) {
  constexpr std::string_view source = R"(void step()
{
    for (unit : units)
    {
	while (unit.isBusy)  // Wait for it.
	{
// A comment.
	    print("for a while");
	}
        if (unit.isDead) for (;;) rot();
    }
}
def step():
    while True:
        for unit in units:
            unit.think()
        rest()
)";
  using Loops = std::vector<SourceLoop>;
  EXPECT_EQ(loopsAround(source, {8, 5, 2}), (Loops{{5, true}, {3, false}}));
  EXPECT_EQ(loopsAround(source, {10}), (Loops{{10, true}, {3, false}}));
  EXPECT_EQ(loopsAround(source, {8, 10}), (Loops{{3, false}}));
  EXPECT_EQ(loopsAround(source, {16, 17}), (Loops{{14, true}}));
  EXPECT_EQ(loopsAround(source, {0, 13, 99}), Loops());
}

}  // namespace
}  // namespace replay::test
