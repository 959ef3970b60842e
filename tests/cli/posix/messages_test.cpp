// File names and a game's texts may look like our own phrases. Nothing may depend on that.

#include <fmt/format.h>

#include "support/host_test.h"

namespace replay::test {
namespace {

using testing::Not;
using testing::StartsWith;

class Messages : public HostTest {
 protected:
  void SetUp() override {
    folder.write("game.py", R"(
import json, os, sys
for line in sys.stdin:
    request, answer = json.loads(line), {}
    if request["op"] == "hello":
        answer = {"protocol": 1, "name": "talker"}
    elif request["op"] == "start":
        answer = {"hash": "1"}
    elif request["op"] == "step":
        for tick in range(request["firstTick"], request["firstTick"] + len(request["steps"])):
            answer = {"tick": tick, "hash": "%x" % (tick + 2)}
            if tick == 5 and "HOW" in os.environ:
                print(os.environ.get("LOG", ""), file=sys.stderr, flush=True)
                if os.environ["HOW"] == "exit":
                    os._exit(3)
                answer[os.environ["HOW"]] = os.environ["TEXT"]
            print(json.dumps(answer), flush=True)
        continue
    print(json.dumps(answer), flush=True)
)");
    must("replay record -o good.rply --ticks 10 --model 'exec:python3 game.py'");
  }

  /// The result of a game that fails in the way `how` with `text`, after it has printed `log`.
  std::string verified(const std::string& how, const std::string& text,
                       const std::string& log = "") {
    const Ran ran = run(fmt::format(
        "HOW={} TEXT='{}' LOG='{}' replay verify good.rply --json --model 'exec:python3 game.py'",
        how, text, log));
    EXPECT_EQ(ran.status, 1) << ran.out << ran.err;
    return ran.out;
  }
};

TEST_F(Messages, NameAFileThatIsCalledLikeARemedy) {
  for (const std::string name : {"allow overwriting.rply", "set forceModel.rply"}) {
    for (const std::string call : {"inspect", "check", "verify", "synctest", "bless"}) {
      EXPECT_THAT(refusalOf(fmt::format("replay {} '{}'", call, name)),
                  AllOf(HasSubstr(name + ": "), Not(HasSubstr("--force"))))
          << call;
    }
  }
}

TEST_F(Messages, KeepTheFileAndWordTheRemedyBesideIt) {
  folder.write("ReadOptions::format", "no replay");
  EXPECT_THAT(
      refusalOf("replay inspect ReadOptions::format"),
      AllOf(StartsWith("replay: ReadOptions::format: neither"), HasSubstr("give --input-format")));
}

TEST_F(Messages, BlameTheRightFileOfTwoWhenOneNameBeginsWithTheOther) {
  folder.write("good.rply: copy", "no replay");
  EXPECT_EQ(jsonAt(run("replay diff --json 'good.rply: copy' good.rply").out, "file"),
            "good.rply: copy");
  EXPECT_EQ(jsonAt(run("replay diff --json good.rply 'good.rply: copy'").out, "file"),
            "good.rply: copy");
}

TEST_F(Messages, NameAFileThatIsCalledLikeThePlaceInIt) {
  folder.write("line 1", "{\"replay\":7}\n");
  EXPECT_THAT(refusalOf("replay inspect 'line 1'"), StartsWith("replay: line 1: line 1: "));
}

TEST_F(Messages, LeaveAGamesTextAsItIs) {
  EXPECT_EQ(jsonAt(verified("brokenInvariant", "doors allow overwriting"), "cause"),
            "doors allow overwriting");
}

TEST_F(Messages, DoNotTakeAnInvariantForAnExpectation) {
  EXPECT_EQ(
      jsonAt(verified("brokenInvariant", "expected 7 sheep, but 8 (farm.py: line 3)"), "group"),
      "failed: expected N sheep, but N (farm.py: line N)");
}

TEST_F(Messages, DoNotTakeAGamesErrorForALogOrAnExit) {
  EXPECT_EQ(jsonAt(verified("error", "a; its output ends: b", "noise"), "group"),
            "crashed: exec:python3 game.py: tick N: it failed: a; its output ends: b");
  EXPECT_EQ(jsonAt(verified("error", "unit exited", "noise"), "group"),
            jsonAt(verified("error", "unit exited", "other noise"), "group"));
}

TEST_F(Messages, GroupAnExitByTheWholeLastLineOfItsLog) {
  EXPECT_EQ(
      jsonAt(verified("exit", "", "TypeError: int | None 12"), "group"),
      "crashed: exec:python3 game.py: tick N: it exited with status N: TypeError: int | None N");
}

TEST_F(Messages, KeepTheirGroupAndTextThroughAMerge) {
  const std::string line = verified("exit", "", "KeyError: 12");
  folder.write("shard.jsonl", line);
  const std::string merged = run("replay verify --merge shard.jsonl --json").out;
  EXPECT_EQ(jsonAt(merged, "group"), jsonAt(line, "group"));
  EXPECT_EQ(jsonAt(merged, "cause"), jsonAt(line, "cause"));
}

}  // namespace
}  // namespace replay::test
