#include "blame/source_diff.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "support/files.h"

namespace replay::test {
namespace {

using enum LineChange;
using testing::ElementsAre;

SourceDiff diffOf(std::string_view before, std::string_view after, const std::string& type = "c") {
  const TempFolder folder;
  return {SourceFile(folder.write("a." + type, before)),
          SourceFile(folder.write("b." + type, after))};
}

std::vector<LineChange> changesOf(const SourceDiff& diff) {
  return {diff.newLines.begin() + 1, diff.newLines.end()};
}

TEST(SourceDiff, IgnoresCommentsBlankLinesAndLineEndings) {
  const SourceDiff diff = diffOf("a = 1;\nb = 2;\n", "// New.\r\n\r\n  a = 1;  // Why.\r\nb = 2;");
  EXPECT_THAT(changesOf(diff), testing::Each(None));
  EXPECT_EQ(diff.oldLines[1].now, 3);
  EXPECT_EQ(diff.oldLines[2].now, 4);
}

TEST(SourceDiff, TakesPythonsIndentationForCode) {
  EXPECT_NE(diffOf("if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n", "py").newLines[3], None);
}

TEST(SourceDiff, TellsAnAlteredLineFromAnEditedOne) {
  EXPECT_THAT(changesOf(diffOf("hp -= hit * 2;\nx();\nmove(unit, goal);\n",
                               "hp -= hit * 3;\nx();\nmove(unit, goal, speed);\n")),
              ElementsAre(Altered, None, Edited));
}

TEST(SourceDiff, TellsARenamingFromAWrongVariable) {
  const char* before = "int n = count();\nuse(n, 1);\n";
  EXPECT_THAT(changesOf(diffOf(before, "int size = count();\nuse(size, 1);\n")),
              ElementsAre(Renamed, Renamed));
  EXPECT_THAT(changesOf(diffOf(before, "int n = count();\nuse(size, 1);\n")),
              ElementsAre(None, Edited));
}

TEST(SourceDiff, FollowsAMovedLineAndPlacesARemovedOne) {
  const SourceDiff diff = diffOf("first();\ngone = 1;\na();\nb();\n", "a();\nb();\nfirst();\n");
  EXPECT_EQ(diff.oldLines[1].change, Moved);
  EXPECT_EQ(diff.oldLines[1].now, 3);
  EXPECT_EQ(diff.oldLines[2].change, Removed);
  EXPECT_EQ(diff.oldLines[2].now, 1);
}

TEST(SourceDiff, MarksJustTheLinesThatRandomEditsTouch) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::string before;
    std::string after;
    std::map<int, int> kept;
    int written = 0;
    for (int line = 1; line <= 60; ++line) {
      before += fmt::format("call{}(1);\n", line);
      const auto edit = random() % 10;
      if (edit == 0) continue;
      if (edit == 1) after += fmt::format("added{} = 0;\n", ++written);
      after += fmt::format("call{}({});\n", line, edit == 2 ? 2 : 1);
      ++written;
      if (edit != 2) kept[line] = written;
    }
    const SourceDiff diff = diffOf(before, after);
    for (int line = 1; line <= 60; ++line)
      ASSERT_EQ(diff.oldLines[line].change == None, kept.contains(line)) << line;
    for (const auto& [line, now] : kept) ASSERT_EQ(diff.oldLines[line].now, now);
    ASSERT_EQ(std::ranges::count(changesOf(diff), None), std::ssize(kept));
  }
}

}  // namespace
}  // namespace replay::test
