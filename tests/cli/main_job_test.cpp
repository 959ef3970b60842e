#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class MainJob : public ::testing::Test {
 protected:
  MainJob() { run("replay record -o game.rply --seed 7 --ticks 1300"); }

  std::string run(const std::string& command) { return mustRun(folder, command); }
  /// For a command that has to end with `status`.
  Ran failing(int status, const std::string& command) {
    Ran ran = shell(folder, command);
    EXPECT_EQ(ran.status, status) << command << '\n' << ran.out << ran.err;
    return ran;
  }
  void editText(const std::string& output, const std::string& sedScript) {
    run("replay convert game.rply -o - --format jsonl | sed -E '" + sedScript + "' > " + output);
  }

  const TempFolder folder;
};

TEST_F(MainJob, InspectSelectsByTimeSourceAndKind) {
  EXPECT_THAT(
      run("replay inspect game.rply"),
      AllOf(HasSubstr("1:05"), HasSubstr("ai1"), HasSubstr("a minute"), HasSubstr("keyframes")));
  const auto lines = failing(0,
                             "replay inspect game.rply --commands --json --from 0:10 --to 0900 "
                             "--source ai1 --kind haul")
                         .lines();
  ASSERT_FALSE(lines.empty());
  for (const std::string& line : lines) {
    EXPECT_THAT(std::stoi(jsonAt(line, "tick")), AllOf(::testing::Ge(200), ::testing::Le(900)));
    EXPECT_THAT(line, HasSubstr("\"haul\""));
  }
  EXPECT_EQ(jsonAt(run("replay inspect game.rply --json --from 200 --to 900"), "kinds/haul"),
            std::to_string(lines.size()));
  EXPECT_THAT(failing(2, "replay inspect game.rply --kind hual").err, HasSubstr("\"haul\""));
}

TEST_F(MainJob, TheTextFormGivesTheSameBytesBackThroughPipes) {
  run("cat game.rply | replay convert - -o - --format jsonl | replay convert - -o back.rply");
  EXPECT_EQ(folder.read("back.rply"), folder.read("game.rply"));
  run("replay convert game.rply -o max.rply --compression max && replay diff game.rply max.rply");
}

TEST_F(MainJob, AClipVerifiesByItselfAndKeepsItsTickNumbers) {
  const std::string json =
      run("replay truncate game.rply -o clip.rply --from 0:35 --to 800 --json");
  EXPECT_EQ(jsonAt(json, "firstTick"), "700");
  EXPECT_EQ(jsonAt(json, "ticks"), "101");
  EXPECT_EQ(jsonAt(run("replay verify clip.rply --json"), "hashesChecked"), "101");
  EXPECT_EQ(run("replay state clip.rply --at 750"), run("replay state game.rply --at 750"));
}

TEST_F(MainJob, DiffGoesFromOneMoreCommandToTheFieldThatItChanged) {
  const std::string move = R"({"tick":12,"source":"p1","command":{"move":{"unit":3,"x":4,"y":5}}})";
  folder.write("a.jsonl", move);
  run("sed 's/\"x\":4/\"x\":6/' a.jsonl > b.jsonl");
  run("for n in a b; do replay record -o $n.rply --script $n.jsonl --ticks 100; done");
  const std::string json = failing(1, "replay diff a.rply b.rply --json").out;
  EXPECT_EQ(jsonAt(json, "firstCommandTick"), "12");
  EXPECT_EQ(jsonAt(json, "commands/0/fields/0/path"), "move.x");
  EXPECT_EQ(jsonAt(json, "fieldsTick"), jsonAt(json, "firstStateTick"));
  EXPECT_EQ(jsonAt(json, "cause"), "inputs");
  EXPECT_THAT(failing(1, "replay diff a.rply b.rply").out, HasSubstr("move.x: 4 -> 6"));

  run("replay record -o other.rply --seed 8 --ticks 1300");
  EXPECT_EQ(jsonAt(failing(1, "replay diff game.rply other.rply --json").out, "cause"), "setup");
}

TEST_F(MainJob, VerifyFailsForAWrongHashAtTheFirstOrLastTick) {
  for (const std::string tick : {"0", "1299"}) {
    editText("bad.jsonl", R"(s/^(\{"tick":)" + tick + R"x(,"hash":)".*/\1"00000000"}/)x");
    const std::string json = failing(1, "replay verify bad.jsonl --json").out;
    EXPECT_EQ(jsonAt(json, "verdict"), "diverged");
    EXPECT_EQ(jsonAt(json, "firstDivergentTick"), tick);
  }
}

TEST_F(MainJob, AStateThatIsNotTheReplaysOwnIsRefused) {
  editText("bad.jsonl", R"(/"haul"/{/"tick":[0-9]{1,3},/d})");
  EXPECT_THAT(jsonAt(failing(1, "replay verify bad.jsonl --json").out, "fields/0/path"),
              ::testing::Not(""));
  failing(1, "replay state bad.jsonl --at 500");
  failing(1, "replay truncate bad.jsonl -o clip.rply --from 500");
  EXPECT_THAT(folder.files(), ElementsAre("bad.jsonl", "game.rply"));
}

TEST_F(MainJob, NothingCheckedIsNeverASuccess) {
  editText("bare.jsonl", R"(/"hash":/d)");
  EXPECT_EQ(jsonAt(failing(2, "replay verify bare.jsonl --json").out, "verdict"), "unchecked");
  failing(2, "mkdir empty && replay verify empty");
  failing(2, "replay verify");
}

TEST_F(MainJob, AnotherModelIsRefusedByNameAndStillHasItsKeyframes) {
  editText("chess.jsonl", R"(1s/"model":"colony"/"model":"chess"/)");
  EXPECT_THAT(failing(2, "replay verify chess.jsonl --model colony --json").out,
              AllOf(HasSubstr("incompatible"), HasSubstr("chess")));
  run("replay verify chess.jsonl --model colony --force-model");
  EXPECT_EQ(run("replay state chess.jsonl --at 599"),
            run("replay state game.rply --at 599 --stored"));
  EXPECT_THAT(failing(2, "replay state chess.jsonl --at 700").err, HasSubstr("ask for tick 599"));
  EXPECT_THAT(failing(0, "replay truncate chess.jsonl -o clip.rply --from 700").err,
              HasSubstr("starts early, at tick 600"));
}

TEST_F(MainJob, DamageInTheMiddleIsNamedAndWhatIsIntactIsRecovered) {
  std::string bytes = folder.read("game.rply");
  bytes[bytes.size() / 2] ^= 1;
  folder.write("bad.rply", bytes);
  EXPECT_THAT(failing(1, "replay check bad.rply").err, HasSubstr("damaged at byte"));
  EXPECT_EQ(jsonAt(failing(2, "replay verify bad.rply --json").out, "verdict"), "corrupt");
  failing(2, "replay convert bad.rply -o half.jsonl");
  failing(2, "replay record --resume bad.rply -o half.rply");
  failing(3, "replay recover bad.rply -o - >/dev/null");
  EXPECT_THAT(folder.files(), ElementsAre("bad.rply", "game.rply"));
  EXPECT_NE(jsonAt(failing(3, "mkdir saved; replay recover bad.rply -o saved/a.rply --json").out,
                   "lost/0/bytes"),
            "0");
  run("replay check saved");
}

TEST_F(MainJob, ACutOffDemoIsRecoveredOrCutToASoundOne) {
  folder.write("cut.lmp", std::string("\x6d\3\1\1\0\0\0\0\0\1\0\0\0"
                                      "\x19\0\0\0"
                                      "\x19\0",
                                      19));
  failing(3, "replay recover cut.lmp -o saved.lmp");
  run("replay truncate cut.lmp -o short.lmp --to 0 && replay check saved.lmp short.lmp");
}

TEST_F(MainJob, AClipOfTicksWithLengthsKeepsItsGameTime) {
  std::string text = R"({"replay":{"commandSchema":"json"}})";
  for (int tick = 0; tick < 9; ++tick) {
    text += "\n{\"tick\":" + std::to_string(tick) +
            ",\"microseconds\":" + std::to_string(tick * 1'000'000) + "}";
  }
  folder.write("timed.jsonl", text);
  run("replay truncate timed.jsonl -o clip.jsonl --from 4");
  EXPECT_EQ(jsonAt(run("replay truncate clip.jsonl -o inner.rply --from 0:15 --json"), "firstTick"),
            "6");
  EXPECT_EQ(jsonAt(run("replay truncate inner.rply -o last.rply --from 0:21 --json"), "firstTick"),
            "7");
}

TEST_F(MainJob, VerifySaysWhereTheHashesStopShort) {
  editText("short.jsonl", R"(/"tick":1[0-9]{3},/d)");
  EXPECT_THAT(failing(2, "replay verify short.jsonl").out, HasSubstr("no hash follows tick 999"));
}

TEST_F(MainJob, AMisspeltKindInTheRulesIsNoPass) {
  folder.write("rules.json", R"({"units":{"wroker":{"carries":3}}})");
  EXPECT_THAT(failing(2, "replay verify game.rply --config rules.json").out,
              HasSubstr("\"worker\""));
}

TEST_F(MainJob, BadFilesGetOneLineAndTheOthersAreStillRead) {
  folder.write("empty.rply", "");
  folder.write("picture.png", "\x89PNG\r\n\x1a\n and so on");
  const Ran ran = failing(2, "replay inspect empty.rply picture.png missing.rply game.rply --json");
  ASSERT_EQ(ran.lines().size(), 4);
  EXPECT_THAT(jsonAt(ran.lines()[0], "error"), HasSubstr("empty.rply: the file is empty"));
  EXPECT_THAT(jsonAt(ran.lines()[1], "error"), HasSubstr("--input-format"));
  EXPECT_EQ(jsonAt(ran.lines()[2], "file"), "missing.rply");
  EXPECT_EQ(jsonAt(ran.lines()[3], "complete"), "true");
  EXPECT_EQ(std::count(ran.err.begin(), ran.err.end(), '\n'), 3);
}

TEST_F(MainJob, NoInputIsOverwrittenAndNoOutputWithoutForce) {
  const std::string original = folder.read("game.rply");
  run("ln -s game.rply link.rply; echo old > old.rply");
  for (const std::string call : {"truncate", "convert", "recover", "record --resume"}) {
    failing(2, "replay " + call + " game.rply -o link.rply --force");
    EXPECT_THAT(failing(2, "replay " + call + " game.rply -o old.rply").err, HasSubstr("--force"));
  }
  failing(2, "replay convert - -o game.rply --force < game.rply");
  EXPECT_EQ(folder.read("game.rply"), original);
  EXPECT_EQ(folder.read("old.rply"), "old\n");
  run("replay truncate game.rply -o old.rply --force --to 5");
}

TEST_F(MainJob, BadArgumentsAreNamed) {
  const auto complaint = [&](const std::string& call) { return failing(2, "replay " + call).err; };
  EXPECT_THAT(complaint("inpsect game.rply"), HasSubstr("\"inspect\""));
  EXPECT_THAT(complaint("inspect game.rply --comands"), HasSubstr("\"--commands\""));
  EXPECT_THAT(complaint("record -o a.rply --seed -1"), HasSubstr("--seed"));
  EXPECT_THAT(complaint("record -o a.rply --seed 18446744073709551616"), HasSubstr("--seed"));
  EXPECT_THAT(complaint("state game.rply --at 1:99"), HasSubstr("--at"));
  EXPECT_THAT(complaint("state game.rply --at 1300"), HasSubstr("1299"));
  EXPECT_THAT(complaint("convert game.rply -o a.unknown"), HasSubstr("--format"));
}

TEST_F(MainJob, TextFromAFileCannotActOnATerminal) {
  folder.write("odd.jsonl",
               R"({"replay":{"model":"\u001b[2J","commandSchema":"json"}})"
               "\n"
               R"({"tick":0,"source":"\u001b]0;x\u0007","command":{"type":"\u009b"}})");
  EXPECT_THAT(run("replay inspect odd.jsonl; replay inspect odd.jsonl --commands"),
              AllOf(HasSubstr("\\u001b[2J"), Not(HasSubstr("\x1b")), Not(HasSubstr("\xc2\x9b"))));
}

TEST_F(MainJob, AClosedPipeIsQuietAndAFullOneIsTrouble) {
  EXPECT_EQ(shell(folder, "replay convert game.rply -o - --format jsonl | head -c 1").err, "");
  EXPECT_THAT(failing(2, "replay inspect game.rply > /dev/full").err, HasSubstr("standard output"));
}

TEST_F(MainJob, AnInterruptedConversionLeavesNoFile) {
  const Ran ran = shell(folder, R"(
    mkdir out; mkfifo pipe; replay convert pipe -o out/a.rply & converter=$!
    exec 3>pipe; head -c -100 game.rply >&3
    until ls -l /proc/$converter/fd | grep -q /out/; do sleep 0.02; done
    kill $converter; wait $converter; ls -A out)");
  EXPECT_EQ(ran.out + ran.err, "");
}

}  // namespace
}  // namespace replay::test
