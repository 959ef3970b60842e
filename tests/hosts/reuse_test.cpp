// When a game that runs as a child process is started, with and without --reuse-process.

#include "engine_test.h"

namespace replay::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Not;
using Reuse = EngineTest;

TEST_F(Reuse, VerifyStartsTheGameForEachReplayAndLetsItEndByItself) {
  record({"a", "b", "c", "d"});
  EXPECT_EQ(runAlone("replay verify r --coverage" + engine()).status, 0);
  EXPECT_EQ(count("started"), 4);
  EXPECT_EQ(count("ended"), 4);
}

TEST_F(Reuse, WithTheOptionVerifyStartsItOnce) {
  record({"a", "b", "c", "d"});
  EXPECT_EQ(runAlone("replay verify r --reuse-process --coverage" + engine()).status, 0);
  EXPECT_EQ(count("started"), 1);
  EXPECT_EQ(count("ended"), 1);
  EXPECT_EQ(runAlone("replay verify r --reuse-process" + engine() + engine("", "--against")).status,
            0);
  EXPECT_EQ(count("started"), 2);
}

TEST_F(Reuse, TheOptionIsPointedOutWhereStartingIsMostOfARun) {
  record({"a", "b"});
  const std::string slow = fmt::format(" --model 'exec:sleep 0.5; python3 -S \"{}\"'",
                                       sourcePath("tests/hosts/games/engine.py"));
  EXPECT_THAT(runAlone("replay verify r" + slow).err, HasSubstr("--reuse-process"));
  EXPECT_EQ(runAlone("replay verify r --reuse-process" + slow).err, "");
  EXPECT_EQ(runAlone("replay verify r/0.rply" + slow).err, "");
}

TEST_F(Reuse, ACrashAtTheStartIsOneGroupForAllReplays) {
  record({"a", "b"});
  const std::vector<std::string> lines =
      runAlone("replay verify r --json" + engine("stillborn")).lines();
  EXPECT_EQ(jsonAt(lines.at(0), "verdict"), "crashed");
  EXPECT_EQ(jsonAt(lines.at(0), "group"), jsonAt(lines.at(1), "group"));
  EXPECT_THAT(jsonAt(lines.at(0), "group"), Not(HasSubstr(".rply")));
}

TEST_F(Reuse, TheOtherChecksStartItOnlyWhereTheyNeedANewProcess) {
  record({"a", "b", "c"});
  EXPECT_EQ(runAlone("replay bless r --reuse-process" + engine()).status, 0);
  EXPECT_EQ(count("started"), 1);
  EXPECT_EQ(runAlone("replay explore r --games 30" + engine()).status, 0);
  EXPECT_EQ(count("started"), 1);
  EXPECT_EQ(runAlone("replay synctest r --reuse-process" + engine()).status, 0);
  EXPECT_EQ(count("started"), 1 + 3) << "one for each replay's fresh check";
  EXPECT_EQ(runAlone("replay bless r --reuse-process" + engine("changed")).status, 0);
  EXPECT_EQ(count("started"), 1 + 3) << "one to confirm each replay's new hashes";
}

TEST_F(Reuse, MinimizeDoesNotStartItForEachCandidate) {
  must(R"(for tick in $(seq 60); do
    echo "{\"tick\":$tick,\"source\":\"p1\",\"command\":\"$([ $tick = 37 ] && echo fatal)\"}"
  done >script.jsonl; replay record -o long.rply --script script.jsonl)" +
       engine());
  const Ran ran = runAlone("replay minimize long.rply -o small.rply --json" + engine("fragile"));
  EXPECT_EQ(jsonAt(ran.out, "commands"), "1");
  EXPECT_GT(std::stoi(jsonAt(ran.out, "trials")), 5);
  EXPECT_EQ(count("started"), 5);
}

TEST_F(Reuse, AfterACrashTheGameIsStartedAgain) {
  record({"a", "fatal", "c", "d"});
  const Ran ran = runAlone("replay verify r --reuse-process --json" + engine("dies"));
  EXPECT_THAT(verdictsIn(ran), ElementsAre("ok", "crashed", "ok", "ok"));
  EXPECT_THAT(ran.out, HasSubstr("last words"));
  EXPECT_EQ(count("started"), 2);
}

TEST_F(Reuse, ADivergenceCostsOneStart) {
  record({"a", "b", "c"});
  EXPECT_THAT(verdictsIn(runAlone("replay verify r --reuse-process --json" + engine("changed"))),
              Each("diverged"));
  EXPECT_EQ(count("started"), 1 + 3);
}

TEST_F(Reuse, LeakedStateFailsOnlyAProcessThatIsReused) {
  record({"a", "litter", "b", "look"});
  EXPECT_EQ(runAlone("replay verify r" + engine("leaks")).status, 0);
  const Ran ran = runAlone("replay verify r --reuse-process --json" + engine("leaks"));
  EXPECT_EQ(ran.status, 1);
  ASSERT_THAT(verdictsIn(ran), ElementsAre("ok", "ok", "ok", "diverged"));
  EXPECT_THAT(jsonAt(ran.lines()[3], "notes/0"), HasSubstr("leaks state"));
}

TEST_F(Reuse, AGameThatCanStartOnlyOncePassesWithoutIt) {
  record({"a", "b", "c"});
  EXPECT_EQ(runAlone("replay verify r" + engine("once")).status, 0);
  const Ran ran = runAlone("replay verify r --reuse-process" + engine("once"));
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("leaks state"), HasSubstr("start only once")));
}

TEST_F(Reuse, BlessWritesOnlyHashesThatHoldOnANewProcess) {
  record({"litter", "look"});
  EXPECT_EQ(runAlone("replay bless r --reuse-process" + engine("leaks changed")).status, 1);
  EXPECT_THAT(verdictsIn(runAlone("replay verify r --json" + engine("changed"))),
              ElementsAre("ok", "diverged"));
  must("replay bless r" + engine("leaks changed") + "; replay verify r" + engine("changed"));
}

}  // namespace
}  // namespace replay::test
