#include "support/vault_folder.h"

namespace replay::test {
namespace {

constexpr const char* threeCommands =
    R"({"tick":0,"source":"p1","command":{"dial":{"wheel":3,"to":7}}}
{"tick":100,"source":"p1","command":{"cut":{"wire":"green"}}}
{"tick":200,"source":"p1","command":{"pull":{"force":-1}}}
)";

using Minimize = VaultFolder;

TEST_F(Minimize, ShrinksAHundredThousandCommandsToTheThreeThatMatter) {
  recordHaystack(100'000);
  EXPECT_EQ(at(json("game verify hay.rply --model lock", 1), {"verdict", "failingTick"}),
            "failed 19999");
  const std::string result = json("game minimize hay.rply -o small.rply --model lock", 0);
  EXPECT_EQ(at(result, {"commandsBefore", "commands", "ticks", "minimal"}), "100000 3 201 true");
  EXPECT_EQ(must("game inspect small.rply --commands --json"), threeCommands);
  EXPECT_EQ(at(json(jsonAt(result, "reproduce"), 1), {"verdict", "failingTick", "hashesChecked"}),
            "failed 200 201");
}

TEST_F(Minimize, GivesTheSameFileWithAnyNumberOfJobs) {
  recordHaystack(3000);
  must(
      "for jobs in 1 5; do game minimize hay.rply -o $jobs.rply --model off-by-one --against vault "
      "-j $jobs; done");
  EXPECT_EQ(folder.read("1.rply"), folder.read("5.rply"));
}

TEST_F(Minimize, DoesNotSlipToAnotherFailure) {
  // Without the hire, the firing breaks another invariant, and sooner.
  script("both.jsonl", {{1, R"({"hire":{}})"},
                        {2, R"({"dial":{"wheel":3,"to":7}})"},
                        {300, R"({"cut":{"wire":"green"}})"},
                        {400, R"({"fire":{"unit":1}})"},
                        {600, R"({"pull":{"force":-1}})"}});
  must(
      "game record -o both.rply --script both.jsonl; game minimize both.rply -o small.rply --model "
      "two-locks");
  EXPECT_EQ(must("game inspect small.rply --commands --json"), threeCommands);
}

TEST_F(Minimize, ShrinksACrashAnExceptionAndAHang) {
  for (const auto& [model, verdict] :
       {std::pair("crash", "crashed"), {"throw", "crashed"}, {"hang --timeout 0.3", "timeout"}}) {
    const std::string result =
        json(fmt::format("game minimize story.rply -o small.rply --force --model {}", model), 0);
    EXPECT_EQ(at(result, {"commands", "ticks"}), "3 1");
    EXPECT_EQ(at(json(jsonAt(result, "reproduce"), 1), {"verdict"}), verdict);
  }
}

TEST_F(Minimize, ShrinksADifferenceToAReplayThatOnlyTheOtherBuildPasses) {
  EXPECT_THAT(trouble("game minimize story.rply -o small.rply --model off-by-one"),
              HasSubstr("--against"));
  for (const char* other : {"vault", "'exec:faulty-game host'"}) {
    const std::string result =
        json(fmt::format(
                 "game minimize story.rply -o small.rply --force --model off-by-one --against {}",
                 other),
             0);
    EXPECT_EQ(at(result, {"commands", "ticks", "fields/0/path"}), "3 1 gold");
    must("game verify small.rply");
    EXPECT_EQ(run("game verify small.rply --model off-by-one").status, 1);
  }
}

TEST_F(Minimize, IsNotMisledByKeyframesThatLeaveSomethingOut) {
  recordHaystack(3000);
  must("game minimize hay.rply -o small.rply --model unsaved-lock");
  EXPECT_EQ(must("game inspect small.rply --commands --json"), threeCommands);
}

TEST_F(Minimize, HandsATestThePathAsOneWord) {
  must("mkdir \"it's \\$(touch x) here\"");
  for (const char* path : {"{}", "\\\"{}\\\"", "'{}'"}) {
    const std::string result = json(
        fmt::format(
            R"(TMPDIR="$PWD/it's \$(touch x) here" game minimize story.rply -o small.jsonl --force --test "grep -q 'hire.:..wage.:35' {0} && grep -q wire.:.black {0}")",
            path),
        0);
    EXPECT_EQ(at(result, {"commands", "ticks"}), "2 1");
  }
  EXPECT_EQ(must("ls -A it*; ls x 2> /dev/null || true"), "");
  EXPECT_THAT(trouble("game minimize story.rply -o other.rply --test 'test -d {}'"),
              HasSubstr("exits with 1"));
  EXPECT_THAT(trouble("game minimize story.rply -o other.rply --test true"), HasSubstr("no {}"));
}

TEST_F(Minimize, SettlesForTheBestSoFarWhenTheBudgetIsSpent) {
  const std::string result = json(
      "game minimize story.rply -o small.jsonl --budget 1 -j 1 --test 'sleep 0.3; grep -q "
      "wire.:.black "
      "{}'",
      0);
  EXPECT_EQ(at(result, {"minimal"}), "false");
  EXPECT_THAT(folder.read("small.jsonl"), HasSubstr(R"("wire":"black")"));
}

TEST_F(Minimize, DoesNotWaitForAHangOnceTheBudgetIsSpent) {
  // Waiting for this timeout even once would outlast the test's own.
  const std::string result =
      json("game minimize story.rply -o small.rply --model hang --timeout 900 --budget 1", 0);
  EXPECT_EQ(at(result, {"verdict", "failingTick", "minimal"}), "timeout 450 false");
}

TEST_F(Minimize, DoesNotTakeASlowTickForAHangWhenItConfirmsTheResult) {
  script("slow.jsonl", {{5, R"({"note":{}})"}});
  must("game record -o slow.rply --script slow.jsonl");
  EXPECT_EQ(at(json("game minimize slow.rply -o small.rply --model slow-tick --budget 6", 0),
               {"verdict"}),
            "failed");
}

TEST_F(Minimize, WritesTheBestSoFarOnCtrlC) {
  const Ran ran = run(R"(mkdir tmp; set -m
      TMPDIR=tmp faulty-game minimize story.rply -o small.rply --test 'echo {} >> tried; sleep 0.2' &
      until [ -s tried ]; do sleep 0.01; done; kill -INT -$!; wait $!; echo $?; ls tmp; game verify small.rply)");
  EXPECT_THAT(ran.out, HasSubstr("\n130\nsmall.rply: ok"));
  EXPECT_THAT(ran.err, HasSubstr("cut short"));
}

TEST_F(Minimize, WritesNothingForAReplayThatDoesNotFail) {
  EXPECT_THAT(trouble("game minimize story.rply -o small.rply"), HasSubstr("does not fail"));
  EXPECT_EQ(run("test -e small.rply").status, 1);
}

using Explore = VaultFolder;

TEST_F(Explore, FindsTheThreeCommandsUnaided) {
  const Ran ran = run("game explore --model lock --fail-fast --json");
  EXPECT_EQ(ran.status, 1);
  ASSERT_EQ(ran.lines().size(), 2) << ran.out << ran.err;
  const std::string failure = ran.lines().front();
  EXPECT_EQ(at(failure, {"verdict", "commands", "ticks"}), "failed 3 201");
  EXPECT_THAT(run(jsonAt(failure, "reproduce")).out,
              HasSubstr("failed at tick 200: the vault is open"));
}

TEST_F(Explore, SavesEachDistinctFailureOnceAndTheSameWithAnyNumberOfJobs) {
  const std::string explore =
      "game explore story.rply --model late-crash --against vault --games 100 --ticks 100 ";
  EXPECT_THAT(run(explore + "-o one -j 1").out, HasSubstr("2 distinct failures"));
  run(explore + "-o four -j 4");
  EXPECT_EQ(must("diff -r one four; ls one | cut -d- -f1"), "crashed\ndiverged\n");
  EXPECT_THAT(run(explore + "-o one").out, HasSubstr("has it already"));
}

TEST_F(Explore, ReportsAHangThatOutlastsTheBudget) {
  for (const char* model : {"hang", "'exec:faulty-game host --model hang'"}) {
    const Ran ran = run(fmt::format(
        "game explore story.rply --timeout 900 --budget 2 --force --json --model {}", model));
    EXPECT_EQ(ran.status, 1) << ran.out << ran.err;
    EXPECT_EQ(at(ran.lines().at(0), {"verdict"}), "timeout");
    EXPECT_EQ(at(json(fmt::format("game verify {} --model hang --timeout 0.3",
                                  at(ran.lines().at(0), {"output"})),
                      1),
                 {"verdict"}),
              "timeout");
  }
}

TEST_F(Explore, ReportsAHangOutsideATickToo) {
  const Ran ran =
      run("game explore --model hang-in-save --timeout 900 --budget 1 --fail-fast --json");
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(at(ran.lines().at(0), {"verdict"}), "timeout");
}

TEST_F(Explore, SaysWhatShareOfItsCommandsWasRejected) {
  const Ran ran = run("game explore --model picky --games 30");
  EXPECT_THAT(ran.err, testing::ContainsRegex(
                           "rejected 9[0-9]% of the commands.*name replays of real play"));
}

TEST_F(Explore, RaisesNoAlarmInAThousandGamesOfASoundModel) {
  EXPECT_THAT(must("game explore story.rply --games 1000 --ticks 100 --against single"),
              testing::MatchesRegex("1000 games.*no failure\n"));
  EXPECT_THAT(must("replay explore --games 20 --ticks 500"), HasSubstr("no failure"));
  EXPECT_EQ(run("test -e failures").status, 1);
}

}  // namespace
}  // namespace replay::test
