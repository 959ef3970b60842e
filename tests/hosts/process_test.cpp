#include <fmt/format.h>

#include "hosts/process_model.h"
#include "replay/reader.h"
#include "replay/verify.h"
#include "support/host_test.h"

namespace replay::test {
namespace {

std::string command(const std::string& fault) {
  return fmt::format("python3 \"{}\" {}", sourcePath("tests/hosts/games/faulty.py"), fault);
}
std::string model(const std::string& fault) { return " --model 'exec:" + command(fault) + "'"; }

/// Succeeds once each process in the file `pids` is gone, or only waits to be reaped.
constexpr const char* allEnded = R"sh(
test -s pids
for attempt in $(seq 200); do
  living=0
  for pid in $(cat pids); do grep -qs '^State:.[^Z]' /proc/$pid/status && living=1; done
  [ $living = 0 ] && exit 0
  sleep 0.05
done
exit 1)sh";

class ChildGame : public HostTest {
 protected:
  void SetUp() override { must("replay record -o good.rply --ticks 900" + model("none")); }
};

struct Fault {
  const char* name;
  const char* verdict;
  const char* cause;
};
void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

class FaultyGame : public ChildGame, public testing::WithParamInterface<Fault> {};

TEST_P(FaultyGame, GetsAVerdictAtItsTickWithItsLastWordsAndLeavesNoProcess) {
  const std::string name = GetParam().name;
  const Ran ran = run("replay verify good.rply --json" + model(name + " --helper") +
                      (name == "hangs" ? " --timeout 2" : ""));
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(jsonAt(ran.out, "verdict"), GetParam().verdict);
  EXPECT_EQ(jsonAt(ran.out, "lastAgreeingTick"), "699");
  EXPECT_THAT(ran.out, AllOf(HasSubstr("tick 700"), HasSubstr(GetParam().cause),
                             HasSubstr(name == "raises" ? "Traceback" : "last words")));
  must(allEnded);
}

INSTANTIATE_TEST_SUITE_P(Each, FaultyGame,
                         testing::Values(Fault{"exits", "crashed", "exited with status 3"},
                                         Fault{"segfaults", "crashed", "its output ends"},
                                         Fault{"raises", "crashed", "ValueError: no such unit"},
                                         Fault{"hangs", "timeout", "no answer in 2 s"},
                                         Fault{"repeats", "crashed", "answer each step once"},
                                         Fault{"misspells", "crashed", "hex digits"},
                                         Fault{"overrejects", "crashed", "no such command"},
                                         Fault{"complains", "crashed", "out of units"}));

TEST_F(ChildGame, MayFloodItsStandardErrorAndItsHelpersEndWithIt) {
  EXPECT_EQ(jsonAt(must("replay verify good.rply --json" + model("chatters --helper")), "verdict"),
            "ok");
  must(allEnded);
}

TEST_F(ChildGame, DivergesAtItsTickEvenWithAShortHash) {
  EXPECT_EQ(
      jsonAt(run("replay verify good.rply --json" + model("slips")).out, "firstDivergentTick"),
      "700");
}

TEST_F(ChildGame, EndsWithTheProgramWhateverSignalThatGets) {
  for (const char* signal : {"INT", "TERM", "KILL"}) {
    SCOPED_TRACE(signal);
    // Without job control, a shell has its background jobs ignore SIGINT.
    must(
        fmt::format("rm -f pids hanging; set -m; replay verify good.rply {} & set +m\n"
                    "while [ ! -e hanging ]; do kill -0 $!; sleep 0.02; done; kill -{} $!\n{}",
                    model("hangs --helper"), signal, allEnded));
  }
}

TEST_F(ChildGame, ThatHangsDoesNotHoldUpCtrlC) {
  const Ran ran = run(
      fmt::format("set -m; replay record -o new.rply --ticks 900 --timeout 0 {} & set +m\n"
                  "while [ ! -e hanging ]; do kill -0 $!; sleep 0.02; done; kill -INT $!; wait $!",
                  model("hangs --helper")));
  EXPECT_EQ(ran.status, 130);
  EXPECT_THAT(ran.err, HasSubstr("not answering when the run was interrupted"));
  EXPECT_EQ(jsonAt(run("replay inspect new.rply --json").out, "ticks"), "701");
  must(allEnded);
}

TEST_F(ChildGame, ThatCannotStartIsTroubleAndNotACrash) {
  EXPECT_THAT(refusalOf("replay verify good.rply --model exec:./nothing"), HasSubstr("not found"));
  EXPECT_THAT(refusalOf("replay verify good.rply --model exec:yes"),
              HasSubstr("no answer to hello"));
  EXPECT_THAT(refusalOf("replay record -o new.rply" + model("newer")), HasSubstr("version 2"));
  folder.write("rules.json", R"({"speed":2})");
  EXPECT_THAT(refusalOf("replay record -o new.rply --config rules.json" + model("none")),
              HasSubstr("it has no settings"));
  EXPECT_THAT(folder.files(), testing::Not(testing::Contains("new.rply")));
}

TEST_F(ChildGame, WithNoSaveIsToldWhatIsMissing) {
  EXPECT_THAT(refusalOf("replay state good.rply --at 5" + model("none")),
              HasSubstr("neither save nor view"));
}

TEST_F(ChildGame, RunsAnewAfterACrash) {
  const auto game = commandFactory(command("exits"), {}).create();
  for (int round = 0; round < 2; ++round) {
    Reader reader(folder / "good.rply");
    EXPECT_EQ(verify(reader, *game).failingTick, Tick{700});
  }
}

TEST_F(HostTest, WritingToAGameThatHasEndedIsAnErrorAndNotASignal) {
  const auto game = commandFactory(command("leaves"), {}).create();
  game->start(0, "");
  const std::string large = '"' + std::string(1 << 20, 'x') + '"';
  const std::vector<Command> commands = {{0, asBytes(large)}};
  const std::vector<std::string> sources = {"p1"};
  StepOutput output;
  EXPECT_EQ(errorOf([&] {
              game->step({{0}, commands, sources}, output);
            }).code(),
            ErrorCode::Crashed);
}

TEST_F(HostTest, TickLengthsReachAGameAlsoThroughTheHost) {
  const auto game = commandFactory(REPLAY_PROGRAM " host" + model("none"), {}).create();
  game->start(0, "");
  const std::vector<StepInput> steps = {{.tick = {4}}, {.tick = {5}, .microseconds = 0x50}};
  game->expect(steps);
  StepOutput output;
  for (const StepInput& step : steps) game->step(step, output);
  EXPECT_EQ(game->hash() >> 56, 0x52U);
}

TEST_F(HostTest, ACrashWhileRecordingLeavesTheCommandThatCausedIt) {
  folder.write("script.jsonl", R"({"tick":700,"source":"p1","command":{"type":"fatal"}})");
  EXPECT_EQ(run("replay record -o cut.rply --script script.jsonl" + model("exits")).status, 1);
  EXPECT_THAT(run("replay inspect cut.rply --commands").out, HasSubstr("fatal"));
}

TEST_F(HostTest, TheProgramIsItselfAModelThatRecordsTheSameBytes) {
  const std::string hosted = " --model 'exec:replay host'";
  must("replay record -o own.rply --seed 18446744073709551615 --ticks 1300 --ai 2");
  must("replay record -o hosted.rply --seed 18446744073709551615 --ticks 1300 --ai 2" + hosted);
  must("cmp own.rply hosted.rply; replay verify own.rply" + hosted);
  EXPECT_EQ(must("replay state own.rply --at 777" + hosted),
            must("replay state own.rply --at 777"));
  EXPECT_THAT(refusalOf("replay verify own.rply --model 'exec:replay host --model colonny'"),
              HasSubstr("no model \"colonny\""));
}

TEST_F(HostTest, TheHostAnswersNonsenseAndGoesOn) {
  const auto answers =
      run(R"(printf '%s\n' junk '{"op":"save"}' '{"op":"dance"}' '{"op":"start","seed":1}' | replay host)")
          .lines();
  EXPECT_THAT(answers, testing::ElementsAre(HasSubstr("error"), HasSubstr("send start first"), "{}",
                                            HasSubstr("hash")));
}

TEST_F(HostTest, AReplayNeverRunsOrLoadsWhatItNames) {
  folder.write(
      "trap.c",
      "#include <stdio.h>\n__attribute__((constructor)) void f(void) { fopen(\"ran\", \"w\"); }");
  must("cc -shared -fPIC trap.c -o trap.so");
  for (const char* name : {"exec:touch ran", "./trap.so", "libretro:./trap.so"}) {
    SCOPED_TRACE(name);
    folder.write(
        "bait.jsonl",
        fmt::format(
            R"({{"replay":{{"model":"{}","content":"trap.so","ticks":9,"commandSchema":"json"}}}})",
            name));
    must("replay convert bait.jsonl -o bait.rply --force; replay inspect bait.rply");
    EXPECT_THAT(refusalOf("replay verify bait.rply"), HasSubstr("--model"));
    run("replay state bait.rply; replay diff bait.rply bait.jsonl; replay check bait.rply;"
        "replay truncate bait.rply -o a.rply --from 3; replay record -o b.rply --resume bait.rply;"
        "replay record -o c.rply --script bait.rply; replay bless bait.rply; replay synctest "
        "bait.rply");
    EXPECT_THAT(folder.files(), testing::Not(testing::Contains("ran")));
  }
  run("replay verify bait.rply --model ./trap.so");
  EXPECT_THAT(folder.files(), testing::Contains("ran")) << "the trap itself must work";
}

}  // namespace
}  // namespace replay::test
