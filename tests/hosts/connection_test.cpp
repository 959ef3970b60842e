// Slow starts, stray prints and the socket.

#include "engine_test.h"
#include "hosts/process_model.h"

namespace replay::test {
namespace {

using namespace std::chrono_literals;

class Engine : public EngineTest {
 protected:
  void SetUp() override { record({"fatal"}); }
  Ran verify(const std::string& habits, const std::string& options = "") {
    return runAlone("replay verify r --json " + options + engine(habits));
  }
};

TEST_F(Engine, HasItsOwnTimeToStart) {
  EXPECT_EQ(verify("slow", "--timeout 0.5").status, 0);
  const Ran ran = verify("slow", "--start-timeout 0.2");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.out, HasSubstr("raise --start-timeout"));
}

TEST(StartTimeout, IsNeverLessThanTheOtherUnlessItIsChosen) {
  EXPECT_EQ(startTimeoutFor(1s, {}), 60s);
  EXPECT_EQ(startTimeoutFor(600s, {}), 600s);
  EXPECT_EQ(startTimeoutFor(0s, {}), 0s);
  EXPECT_EQ(startTimeoutFor(600s, 2s), 2s);
}

TEST_F(Engine, ThatNeverConnectsIsWaitedForOnceAndLeavesNoProcess) {
  must("cp r/0.rply r/1.rply");
  const Ran ran = verify("absent", "--start-timeout 1");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.lines(),
              AllOf(testing::SizeIs(2),
                    testing::Each(AllOf(HasSubstr("no answer to hello in 1 s"),
                                        HasSubstr("REPLAY_PORT"), HasSubstr("no main scene")))));
  ASSERT_EQ(count("started"), 1);
  must("! grep -qs '^State:.[^Z]' /proc/$(cut -d' ' -f2 processes)/status");
}

TEST_F(Engine, MayPrintAnythingBetweenItsAnswers) {
  for (const char* habits : {"prints", "prints crlf", "echoes", "ponders"}) {
    const Ran ran = verify(habits);
    EXPECT_EQ(ran.status, 0) << habits << ran.out;
    EXPECT_EQ(jsonAt(ran.out, "keyframesChecked"), "1") << habits;
  }
}

TEST_F(Engine, WithAnInexactLoadKeepsTheStartOfItsFlightRecording) {
  const std::string record = "replay record -o last.rply --force --ticks 100 --keep-last 10";
  must(record + engine());
  const Ran ran = run(record + engine("drifts"));
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("does not go on exactly from its save"));
  EXPECT_EQ(run("replay verify last.rply" + engine("drifts")).status, 3);
}

TEST_F(Engine, CannotPassAFloodOffAsProgress) {
  const Ran ran = verify("floods", "--timeout 0.5");
  EXPECT_EQ(jsonAt(ran.out, "verdict"), "timeout");
  EXPECT_EQ(jsonAt(ran.out, "failingTick"), "3");
}

TEST_F(Engine, IsToldWhatIsWrongWithABrokenAnswerAndIsNotWaitedFor) {
  for (const auto& [habit, advice] :
       {std::pair("misnames", "\"tick\""), {"repr", "`{'tick': 0"}, {"missaves", "\"save\""}}) {
    const Ran ran = verify(habit, "--timeout 0");
    EXPECT_EQ(jsonAt(ran.out, "verdict"), "crashed");
    EXPECT_THAT(jsonAt(ran.out, "cause"), AllOf(HasSubstr("its answer"), HasSubstr(advice)));
  }
}

TEST_F(Engine, OnTheSocketMayEvenPrintAnswersAndIsReused) {
  must("cp r/0.rply r/1.rply");
  EXPECT_EQ(verify("socket imitates crlf", "--reuse-process").status, 0);
  EXPECT_EQ(count("started"), 1);
  EXPECT_EQ(count("ended"), 1);
  EXPECT_EQ(verify("socket imitates >log").status, 0);
}

TEST_F(Engine, OnTheSocketCrashesAtItsTickWithItsLastWords) {
  const Ran ran = verify("socket dies");
  EXPECT_EQ(jsonAt(ran.out, "failingTick"), "5");
  EXPECT_THAT(ran.out, AllOf(HasSubstr("status 3"), HasSubstr("last words")));
}

TEST_F(Engine, IsNotHeldUpByConnectionsWithoutTheToken) {
  EXPECT_EQ(verify("strangers socket").status, 0);
  EXPECT_EQ(verify("strangers").status, 0);
  EXPECT_THAT(verify("strangers absent", "--start-timeout 1").out, HasSubstr("REPLAY_TOKEN"));
}

}  // namespace
}  // namespace replay::test
