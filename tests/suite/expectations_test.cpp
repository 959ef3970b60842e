#include "farm_suite.h"

namespace replay::test {
namespace {

using Expectations = FarmSuite;

TEST_F(Expectations, SeeTheStateOfTheirVeryTick) {
  expect(
      "at = 49\nstate = 'wool == 0'\n"
      "[[expect]]\nreplays = '**/harvest.rply'\nat = '0:25'\nstate = 'wool == 20'\n"
      "[[expect]]\nstate = 'hay == 200 and sheep[id=1].shorn >= 0 and count(sheep) < 3'");
  for (const char* more : {"", "--split", "--against 'exec:python3 farm.py'"})
    EXPECT_EQ(jsonAt(harvestJson(0, more), "expectationsMet"), "3");
}

TEST_F(Expectations, ThatBreakGiveTheActualValue) {
  const std::vector<std::tuple<std::string, std::string, std::string>> cases = {
      {"at = 60\nstate = 'wool > 40 or gold > 90'", "60", "wool is 40, and gold is 90"},
      {"state = 'sheep[id=3].shorn == 5'", "199", "sheep[id=3].shorn is absent"},
      {"state = 'sheep[].shorn == 4'", "199", "sheep[].shorn is 5, 5"},
      {"at = 200\nstate = 'wool'", "199", "the replay has only ticks 0 to 199"},
      {"marker = 'win'\nby = 89", "89", "it came at tick 90"},
      {"marker = 'Win'", "199", R"(it had not come by tick 199, though "win" had)"}};
  for (const auto& [lines, tick, actual] : cases) {
    expect(lines);
    for (const char* more : {"", "--split"}) {
      const std::string json = harvestJson(1, more);
      EXPECT_EQ(jsonAt(json, "verdict"), "failed");
      EXPECT_EQ(jsonAt(json, "failingTick"), tick);
      EXPECT_EQ(jsonAt(json, "brokenExpectations/0/actual"), actual);
    }
  }
}

TEST_F(Expectations, ThatCouldNeverBreakAreRefused) {
  for (const char* state :
       {"not sheep[].shorn <= \"5\"", "not sheep[].daed", "wool == 100 or wn"}) {
    expect(fmt::format("state = '{}'", state));
    EXPECT_EQ(jsonAt(harvestJson(2), "verdict"), "incompatible") << state;
  }
  expect("state = 'not sheep[].dead?'");
  exits(0, "replay verify");
}

TEST_F(Expectations, ThatOnlyALaterReplayShowsToBeWrongChangeNoFile) {
  must("mv replays/idle.rply replays/a.rply");
  folder.write("replay.toml", top + std::string("[[expect]]\nstate = 'not sheep[id=2].shron < 0'"));
  setRule("HAY_PER_TICK", 2);
  const std::string before = checksums();
  EXPECT_THAT(exits(2, "replay bless"), HasSubstr("shron"));
  EXPECT_EQ(checksums(), before);
}

TEST_F(Expectations, RankWithOtherFailuresByTheirTick) {
  setRule("WOOL_PER_SHEEP", 9);
  expect("state = 'wool == 100'");
  const std::string later = harvestJson(1);
  EXPECT_EQ(jsonAt(later, "verdict"), "diverged");
  EXPECT_EQ(jsonAt(later, "brokenExpectations/0/actual"), "wool is 90");
  expect("at = 3\nstate = 'gold == 0'");
  EXPECT_EQ(jsonAt(harvestJson(1), "verdict"), "failed");
}

TEST_F(Expectations, AboutTheEndAreNotJudgedOnACutFile) {
  must(
      "replay convert replays/harvest.rply -o - --format jsonl | head -30 > replays/harvest.jsonl");
  expect("state = 'wool == 100'\nmarker = 'win'");
  EXPECT_THAT(exits(3, "replay verify replays/harvest.jsonl"), Not(HasSubstr("expect")));
}

TEST_F(Expectations, WorkOnATypedState) {
  must("rm replays/*; replay record -o replays/colony.rply --seed 7 --ticks 100");
  const auto write = [&](const std::string& state) {
    folder.write("replay.toml", "replays = 'replays'\n[[expect]]\nstate = '" + state + "'");
  };
  write(R"(age == 100 and workers[id=1].kind == "worker")");
  exits(0, "replay verify");
  write("workers[id=1].helth > 0");
  EXPECT_THAT(exits(2, "replay verify"), HasSubstr(R"(did you mean "health"?)"));
}

TEST_F(Expectations, LimitTheShareOfRejectedCommands) {
  expect("max-rejected = '10%'");
  exits(0, "replay verify");
  setRule("MOST_SHEEP", 1);
  exits(1, "replay bless --accept-rejections");
  EXPECT_EQ(jsonAt(harvestJson(1), "brokenExpectations/0/actual"), "14.3% were: 1 of 7");
}

class Quarantine : public FarmSuite {
 protected:
  Quarantine() {
    folder.write("replay.toml",
                 top + std::string("[[quarantine]]\nreplays = 'replays/harvest.rply'\n"
                                   "reason = 'wool <drifts>'"));
  }
};

TEST_F(Quarantine, IsReportedAndDoesNotFailTheBuild) {
  setRule("WOOL_PER_SHEEP", 9);
  EXPECT_THAT(exits(0, "replay verify --fail-fast --junit report.xml --github"),
              AllOf(HasSubstr("harvest.rply: diverged at tick 50"), HasSubstr("wool <drifts>"),
                    HasSubstr("1 ok, 1 in quarantine"), HasSubstr("::warning "),
                    Not(HasSubstr("::error"))));
  EXPECT_EQ(must("xmllint --xpath 'string(//skipped/@message)' report.xml"),
            "in quarantine: wool <drifts>\n");
  EXPECT_THAT(
      exits(
          0,
          "replay verify --json > all.json && cd / && replay verify --merge \"$OLDPWD/all.json\""),
      HasSubstr("1 in quarantine"));
  exits(1, "replay verify replays/harvest.rply --bisect");
}

TEST_F(Quarantine, DoesNotExcuseAReplayThatCannotBePlayed) {
  exits(2, "replay verify replays/harvest.rply --model 'exec:python3 missing.py'");
  folder.write("replays/harvest.rply", "junk");
  exits(2, "replay verify --junit report.xml");
  EXPECT_EQ(must("xmllint --xpath 'count(//error)' report.xml"), "1\n");
}

TEST_F(Quarantine, IsPointedOutOnceItPasses) {
  EXPECT_THAT(exits(0, "replay verify"), HasSubstr("It passes again"));
  EXPECT_THAT(exits(0, "replay verify --json"), HasSubstr("passes again"));
}

TEST_F(Quarantine, IsBlessedOnlyByName) {
  setRule("WOOL_PER_SHEEP", 9);
  const std::string before = checksums();
  EXPECT_THAT(exits(0, "replay bless"), HasSubstr("harvest.rply: left out"));
  EXPECT_EQ(checksums(), before);
  exits(0, "replay bless replays/harvest.rply");
  EXPECT_NE(checksums(), before);
}

}  // namespace
}  // namespace replay::test
