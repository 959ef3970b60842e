// A game's process is kept from one replay to the next.

#include "engine_test.h"

namespace replay::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Not;
using Reuse = EngineTest;

TEST_F(Reuse, VerifyStartsTheGameOnceAndLetsItEndByItself) {
  record({"a", "b", "c", "d"});
  EXPECT_EQ(runAlone("replay verify r --coverage" + engine()).status, 0);
  EXPECT_EQ(count("started"), 1);
  EXPECT_EQ(count("ended"), 1);
  EXPECT_EQ(runAlone("replay verify r" + engine() + engine("", "--against")).status, 0);
  EXPECT_EQ(count("started"), 2);
}

TEST_F(Reuse, ACrashAtTheStartIsOneGroupForAllReplays) {
  record({"a", "b"});
  const std::vector<std::string> lines =
      runAlone("replay verify r --json" + engine("stillborn")).lines();
  EXPECT_EQ(jsonAt(lines.at(0), "verdict"), "crashed");
  EXPECT_EQ(jsonAt(lines.at(0), "group"), jsonAt(lines.at(1), "group"));
  EXPECT_THAT(jsonAt(lines.at(0), "group"), Not(HasSubstr("r/")));
}

TEST_F(Reuse, TheOtherChecksStartItOnlyWhereTheyNeedANewProcess) {
  record({"a", "b", "c"});
  EXPECT_EQ(runAlone("replay bless r" + engine()).status, 0);
  EXPECT_EQ(count("started"), 1);
  EXPECT_EQ(runAlone("replay explore r --games 30" + engine()).status, 0);
  EXPECT_EQ(count("started"), 1);
  EXPECT_EQ(runAlone("replay synctest r" + engine()).status, 0);
  EXPECT_EQ(count("started"), 1 + 3) << "one for each replay's fresh check";
  EXPECT_EQ(runAlone("replay bless r" + engine("changed")).status, 0);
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

TEST_F(Reuse, ACrashIsConfirmedAndTheGameIsStartedAgain) {
  record({"a", "fatal", "c", "d"});
  const Ran ran = runAlone("replay verify r --json" + engine("dies"));
  EXPECT_THAT(verdictsIn(ran), ElementsAre("ok", "crashed", "ok", "ok"));
  EXPECT_THAT(ran.out, AllOf(HasSubstr("last words"), Not(HasSubstr("leaks"))));
  EXPECT_EQ(count("started"), 3);
}

TEST_F(Reuse, ADivergenceCostsOneStart) {
  record({"a", "b", "c"});
  EXPECT_THAT(verdictsIn(runAlone("replay verify r --json" + engine("changed"))), Each("diverged"));
  EXPECT_EQ(count("started"), 1 + 3);
}

TEST_F(Reuse, LeakedStateIsNamedWithTheReplayThatLeftItAndFailsNoReplay) {
  record({"a", "litter", "b", "c", "look", "look"});
  const Ran ran = runAlone("replay verify r --json" + engine("leaks"));
  EXPECT_EQ(ran.status, 0);
  ASSERT_THAT(verdictsIn(ran), AllOf(testing::SizeIs(6), Each("ok")));
  EXPECT_THAT(jsonAt(ran.lines()[4], "notes/0"),
              AllOf(HasSubstr("leaks state"), HasSubstr("played r/1.rply and then 2 others"),
                    HasSubstr("last r/3.rply"), HasSubstr("tick 5, in litter")));
}

TEST_F(Reuse, AGameThatCanStartOnlyOnceStillPasses) {
  record({"a", "b", "c"});
  const Ran ran = runAlone("replay verify r" + engine("once"));
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("played r/0.rply"), HasSubstr("start only once")));
}

TEST_F(Reuse, AFailureByChanceIsNotExcusedAsALeak) {
  record({"a", "fatal"});
  const Ran ran = runAlone("replay verify r --json" + engine("flaky"));
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("nondeterministic"), Not(HasSubstr("leaks"))));
}

TEST_F(Reuse, BlessWritesOnlyHashesThatHoldOnANewProcess) {
  record({"litter", "look", "look"});
  const Ran ran = runAlone("replay bless r" + engine("leaks changed"));
  EXPECT_EQ(ran.status, 0) << ran.out;
  EXPECT_THAT(ran.err, AllOf(HasSubstr("r/1.rply: The game leaks"), HasSubstr("played r/0.rply")));
  must("replay verify r" + engine("changed"));
}

TEST_F(Reuse, ExploreReportsNoFailureThatOnlyALeakCauses) {
  record({"a"});
  const Ran ran = runAlone("replay explore r --games 3" + engine("once"));
  EXPECT_EQ(ran.status, 0) << ran.out;
  EXPECT_THAT(ran.err, HasSubstr("game 1: The game leaks"));
}

}  // namespace
}  // namespace replay::test
