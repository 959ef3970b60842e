// What a suite's run gives to CI and to a pull request.

#include "farm_suite.h"

namespace replay::test {
namespace {

using Reports = FarmSuite;

TEST_F(Reports, EachResultHasItsTime) {
  const std::string slow = "--model 'exec:sleep 0.2; python3 farm.py' --junit report.xml";
  const double seconds = std::stod(jsonAt(harvestJson(0, slow), "seconds"));
  EXPECT_GE(seconds, 0.2);
  EXPECT_EQ(std::stod(must("xmllint --xpath 'string(//testcase/@time)' report.xml")), seconds);
}

TEST_F(Reports, GitHubGetsTenAnnotationsAndTheRestInTheSummary) {
  must("for n in $(seq 10 22); do cp replays/harvest.rply replays/copy$n.rply; done");
  folder.write("replays/z`@all.rply", "not a replay");
  folder.write("step.md", "earlier\n");
  setRule("WOOL_PER_SHEEP", 9);
  exits(2, "GITHUB_STEP_SUMMARY=step.md replay verify --github > log");
  EXPECT_EQ(must("grep -c '^::' log"), "10\n");
  EXPECT_EQ(must("grep -c '^::error file=replays/z' log"), "1\n");
  EXPECT_EQ(must("grep -c '^- ' step.md"), "15\n");
  EXPECT_THAT(folder.read("step.md"), AllOf(testing::StartsWith("earlier\n### 16 replays"),
                                            HasSubstr("`` replays/z`@all.rply ``")));
}

TEST_F(Reports, AnAnnotationHasThePathFromTheRepositorysRoot) {
  setRule("WOOL_PER_SHEEP", 9);
  EXPECT_THAT(exits(1, "export GITHUB_WORKSPACE=$PWD; cd replays; replay verify --github"),
              HasSubstr("::error file=replays/harvest.rply,"));
}

TEST_F(Reports, AnEmptyShardDoesNotPass) {
  exits(0, "replay verify --shard 2/3");
  EXPECT_THAT(exits(2, "replay verify --shard 3/3"), HasSubstr("nothing to check"));
}

TEST_F(Reports, ABlessIsGroupedByCauseAndNamesWhatWasLost) {
  expect("marker = 'win'");
  must("sed -i 's/:7,/:70,/' idle.jsonl; echo > summary.md");
  record("idle");
  setRule("WOOL_PER_SHEEP", 9);
  must(R"(sed -i 's/-= SHEEP_PRICE/-= SHEEP_PRICE + state["hay"] \/\/ 60/' farm.py)");
  const std::string before = checksums();
  EXPECT_THAT(exits(2, "replay bless --markdown summary.md"), HasSubstr("--force"));
  const std::string text =
      exits(1, "replay bless --dry-run --against git:HEAD --markdown - 2>/dev/null");
  EXPECT_THAT(text,
              AllOf(testing::StartsWith("## 2 replays: 2 would be blessed"),
                    HasSubstr("### Broken expectations"), HasSubstr("`wool` (1 replay)"),
                    HasSubstr("`gold` (1 replay)"), HasSubstr(R"(In 1: `marker "win" is gone`)")));
  EXPECT_EQ(checksums(), before);
  const std::string json = exits(1, "replay bless replays/harvest.rply --json");
  EXPECT_EQ(jsonAt(json, "markersMoved/0/was"), "90");
  EXPECT_EQ(jsonAt(json, "markersMoved/0/now"), "null");
  EXPECT_EQ(jsonAt(json, "finalState/0/path"), "wool");
}

}  // namespace
}  // namespace replay::test
