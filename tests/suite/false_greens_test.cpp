// What CI is shown when a run fails in a new way, or does not get to its end.

#include "farm_suite.h"

namespace replay::test {
namespace {

class Excuse : public FarmSuite {
 protected:
  void quarantine(std::initializer_list<std::string> verdicts) const {
    std::string text = top;
    for (const std::string& line : verdicts)
      text += "[[quarantine]]\nreplays = 'replays/harvest.rply'\nreason = 'known'\n" + line + "\n";
    folder.write("replay.toml", text);
  }
  void crashOnShearing() const { must("sed -i 's/before = state.*/sys.exit(9)/' farm.py"); }
};

TEST_F(Excuse, ForADivergenceDoesNotCoverACrash) {
  quarantine({""});
  crashOnShearing();
  EXPECT_THAT(exits(1, "replay verify --junit report.xml"),
              AllOf(HasSubstr("1 crashed"), HasSubstr("does not excuse")));
  EXPECT_EQ(must("xmllint --xpath 'count(//failure)' report.xml"), "1\n");
  exits(1, "replay verify --json > results.json");
  EXPECT_THAT(exits(1, "replay verify --merge results.json"), HasSubstr("does not excuse"));
}

TEST_F(Excuse, CoversEachVerdictThatIsNamedAndNoOther) {
  setRule("WOOL_PER_SHEEP", 9);
  quarantine({"verdict = 'crashed'"});
  exits(1, "replay verify");
  quarantine({"verdict = 'crashed'", "verdict = 'diverged'"});
  exits(0, "replay verify");
  crashOnShearing();
  exits(0, "replay verify --json > results.json && replay verify --merge results.json");
  quarantine({"verdict = 'corrupt'"});
  EXPECT_THAT(exits(2, "replay verify"), HasSubstr("line 6: verdict has to be"));
}

class JUnit : public FarmSuite {
 protected:
  JUnit() { must("replay verify --junit green.xml; cp green.xml report.xml"); }

  [[nodiscard]] std::string error() const {
    return must("xmllint --xpath 'string(//error/@message)' report.xml");
  }
};

TEST_F(JUnit, ShowsWhyTheRunDidNotStart) {
  folder.write("bad.toml", "modle = 1");
  for (const auto& [arguments, cause] :
       {std::pair{"--junit report.xml --model ./none.so", "none.so"},
        {"--config none.json --junit report.xml", "none.json"},
        {"--junit=report.xml --against git:none", "no such revision"},
        {"--suite bad.toml --junit report.xml", "modle"},
        {"--jbos 2 --junit report.xml", "--jbos"},
        {"--junit report.xml --model", "--model"},
        {"--list --junit report.xml", "verifies nothing"},
        {"--merge none.json --junit report.xml", "none.json"}}) {
    exits(2, std::string("cp green.xml report.xml; replay verify ") + arguments);
    EXPECT_THAT(error(), HasSubstr(cause));
  }
  exits(125, "cp green.xml report.xml; replay verify --bisect --suite bad.toml --junit report.xml");
  EXPECT_THAT(error(), HasSubstr("modle"));
  exits(125, "replay verify --bisect --jbos 2 --junit report.xml");
  EXPECT_THAT(error(), HasSubstr("--jbos"));
}

TEST_F(JUnit, ShowsThatTheRunWasKilled) {
  exits(137, R"(replay verify --junit report.xml --model 'exec:touch started; cat > /dev/null' &
    until [ -e started ]; do sleep 0.01; done; kill -KILL $!; wait $!)");
  EXPECT_THAT(error(), HasSubstr("did not finish"));
}

TEST_F(JUnit, ReplacesNoOtherFileAndIsKeptByTheHelp) {
  folder.write("pom.xml", "<project/>");
  exits(2, "replay verify --junit pom.xml");
  exits(2, "replay verify --junit pom.xml --jbos 2");
  EXPECT_EQ(folder.read("pom.xml"), "<project/>");
  must("replay verify --junit report.xml --help; cmp green.xml report.xml");
}

TEST_F(JUnit, OfAMergeShowsThatAShardIsMissing) {
  exits(2, "replay verify --shard 1/2 --json | replay verify --merge - --junit report.xml");
  EXPECT_THAT(error(), HasSubstr("no result for 1 of 2"));
  EXPECT_EQ(must("xmllint --xpath 'count(//testcase)' report.xml"), "2\n");
}

TEST_F(JUnit, OfAMergeCountsAReplayThatCouldNotBeRunInItsPlace) {
  folder.write("cut.jsonl",
               R"({"file":"a.rply","error":"no worker","run":{"position":0,"size":3}})");
  exits(2, "replay verify --merge cut.jsonl --junit report.xml");
  EXPECT_THAT(folder.read("report.xml"), HasSubstr("no result for 2 of 3"));
}

using Markdown = FarmSuite;

TEST_F(Markdown, ShowsWhyTheBlessDidNotStart) {
  for (const std::string mistake : {"--jbos", "--model ./none.so", "--against git:none"}) {
    must("replay bless --markdown summary.md; grep '2 unchanged' summary.md");
    exits(2, "replay bless --markdown summary.md " + mistake);
    EXPECT_THAT(folder.read("summary.md"), testing::StartsWith("## The bless stopped\n\n`"));
  }
}

using Merge = FarmSuite;

TEST_F(Merge, TakesWholeRunsAndNoneThatWasCutShort) {
  must("replay verify --json > whole.json; head -n 1 whole.json > cut.json");
  EXPECT_THAT(exits(0, "tac whole.json | replay verify --merge whole.json -"),
              HasSubstr("4 replays: 4 ok"));
  for (const std::string files : {"cut.json", "cut.json cut.json", "whole.json cut.json"})
    EXPECT_THAT(exits(2, "replay verify --merge " + files), HasSubstr("did not finish"));
}

}  // namespace
}  // namespace replay::test
