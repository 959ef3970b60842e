// A message names the true cause, and a remedy that works.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Its arguments name its faults.
constexpr std::string_view raftGame = R"(import json, sys, zlib
def say(**members): print(json.dumps(members), flush=True)
def digest(): return "%08x" % zlib.crc32(json.dumps(state).encode())
for request in map(json.loads, sys.stdin):
    op = request["op"]
    if op == "hello":
        say(protocol=1, name="doom" if "doom" in sys.argv else "raft",
            loadsExactly="inexact" not in sys.argv)
    elif op in ("start", "load"):
        state = request.get("save", {"x": 0, "draws": 0})
        say(hash=digest())
    elif op == "step":
        for tick, commands in enumerate(request["steps"], request["firstTick"]):
            state["x"] += len(commands) + ("changed" in sys.argv and tick == 12)
            say(tick=tick, hash=digest())
    elif op == "save": say(save=state)
    elif op == "ai": say(ai=True)
    elif op == "propose":
        state["draws"] += "meddles" in sys.argv and request["tick"] == 20
        say(commands=["row"])
    else: say()
)";

std::string turns(int first, int end) {
  std::string text;
  for (int turn = first; turn < end; ++turn)
    text += fmt::format("turn {} 200\ncmd 1 {{\"type\":\"t{}\"}}\nend\n", turn, turn);
  return text;
}

class Explanations : public testing::Test {
 protected:
  Explanations() { folder.write("raft.py", std::string(raftGame)); }

  Ran run(const std::string& arguments) { return shell(folder, "replay " + arguments); }
  Ran onRaft(const std::string& arguments, const std::string& faults = "") {
    return run(fmt::format("{} --model 'exec:python3 raft.py {}'", arguments, faults));
  }

  TempFolder folder;
};

TEST_F(Explanations, BlameAnAiThatChangesTheStateAndNoOther) {
  folder.write("script.jsonl", R"({"tick":3,"source":"p1","command":"row"})");
  for (const std::string players : {"--ai-for left", "--ai 2 --script script.jsonl"}) {
    SCOPED_TRACE(players);
    ASSERT_EQ(onRaft("record --force -o a.rply --ticks 40 " + players, "meddles").status, 0);
    const Ran ran = onRaft("verify a.rply", "meddles");
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.out, AllOf(HasSubstr("at tick 20: an AI changes"), Not(HasSubstr("bless"))));
    EXPECT_EQ(jsonAt(onRaft("verify a.rply --json", "meddles").out, "byAi"), "true");
    EXPECT_THAT(onRaft("verify a.rply", "meddles changed").out,
                AllOf(HasSubstr("at tick 12"), HasSubstr("bless"), Not(HasSubstr("an AI"))));
  }
}

TEST_F(Explanations, NameALoadThatIsDeclaredInexact) {
  ASSERT_EQ(onRaft("record -o a.rply --ticks 40", "inexact").status, 0);
  for (const auto& [call, status] : {std::pair("truncate a.rply --from 10 -o clip.rply", 3),
                                     {"state a.rply --save saved.rply", 2},
                                     {"record --start a.rply -o next.rply", 2}}) {
    const Ran ran = onRaft(call, "inexact");
    EXPECT_EQ(ran.status, status) << call;
    EXPECT_THAT(ran.err, AllOf(HasSubstr("load is inexact"), Not(HasSubstr("--model")))) << call;
  }
}

TEST_F(Explanations, ShowTheGamesStateAfterADivergence) {
  ASSERT_EQ(onRaft("record -o a.rply --ticks 40").status, 0);
  const Ran ran = onRaft("state a.rply --at 30", "changed");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("diverged from the replay at tick 12"), HasSubstr("x: 32")));
}

TEST_F(Explanations, OfferAScriptForCommandsThatNoMigrationTakes) {
  folder.write("demo.lmp", std::string("\x6d\3\1\1\0\0\0\0\0\1\0\0\0\x19\0\0\0\x80", 18));
  EXPECT_THAT(onRaft("verify demo.lmp", "doom").out,
              AllOf(HasSubstr("`record --script`"), Not(HasSubstr("migrate"))));
  EXPECT_EQ(onRaft("record --script demo.lmp -o demo.rply", "doom").status, 0);
  EXPECT_EQ(onRaft("verify demo.rply", "doom").status, 0);
}

TEST_F(Explanations, SayHowToNameAScriptOrAProgram) {
  mustRun(folder, "replay record -o a.rply --ticks 5; cp /bin/cat game");
  for (const auto& [model, meant] : {std::pair("raft.py", "'exec:python3 raft.py'"),
                                     {"./raft.py", "'exec:python3 ./raft.py'"},
                                     {"'python3 raft.py'", "'exec:python3 raft.py'"},
                                     {"game", "exec:./game"},
                                     {"./game", "exec:./game"},
                                     {"exec:python3 raft.py", "'exec:python3 raft.py'"},
                                     {"exec:./game host", "'exec:./game host'"},
                                     {"exec:python3 -u raft.py", "in quotes"}}) {
    for (const char* call : {"verify a.rply", "state a.rply", "record -o b.rply"}) {
      const Ran ran = run(fmt::format("{} --model {}", call, model));
      EXPECT_EQ(ran.status, 2) << call << " " << model;
      EXPECT_THAT(ran.out + ran.err, HasSubstr(meant)) << call << " " << model;
    }
  }
  mustRun(folder, "printf '#!/bin/sh\\nexec replay host\\n' > game; cp a.rply plain");
  for (const std::string replay : {"a.rply", "plain", ".", "-j 1 a.rply"})
    EXPECT_EQ(run("verify --model exec:./game " + replay).status, 0) << replay;
}

TEST_F(Explanations, ASavedGameMayHaveAnyName) {
  mustRun(folder, "replay record -o a.rply --ticks 20; replay state a.rply --at 9 --save x.sav");
  mustRun(folder, "replay record --start x.sav --ticks 5 -o b.rply");
  EXPECT_EQ(jsonAt(mustRun(folder, "replay inspect b.rply --json"), "firstTick"), "10");
}

TEST_F(Explanations, CallNoFileCorruptThatIsAbsent) {
  for (const char* name : {"a.rply", "b.jsonl", "commands.txt", "d.w3g"}) {
    SCOPED_TRACE(name);
    EXPECT_EQ(jsonAt(run(fmt::format("verify {} --json", name)).out, "verdict"), "unchecked");
    folder.write(name, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
    EXPECT_EQ(jsonAt(run(fmt::format("verify {} --json", name)).out, "verdict"), "unchecked");
    for (const char* call : {"verify", "check", "inspect", "recover -o saved.rply",
                             "report --causes --force -o a.html", "minimize -o small.rply"}) {
      const Ran ran = run(fmt::format("{} {}", call, name));
      EXPECT_EQ(ran.status, 2) << call;
      EXPECT_THAT(ran.out + ran.err, HasSubstr("`git lfs pull`")) << call;
    }
    const Ran merge = run(fmt::format("merge-driver {0} {0} {0}", name));
    EXPECT_EQ(merge.status, 1);
    EXPECT_THAT(merge.err, AllOf(HasSubstr("Git LFS"), HasSubstr("git checkout --ours")));
  }
}

TEST_F(Explanations, GiveTheByteAtWhichTheFirstLostTickBegins) {
  const std::string line = R"({"tick":1,"source":"a","command":1})";
  const std::string doom("\x6d\3\1\1\0\0\0\0\0\1\0\0\0\x19\0\0\0", 17);
  for (const auto& [name, kept, lost] :
       {std::tuple<std::string, std::string, std::string>(
            "commands.txt", "start {}\n" + turns(0, 3), std::string(900, '\0')),
        {"commands.txt", "start {}\n" + turns(0, 3), "turn 3 200\ncmd oops\nend\n" + turns(4, 9)},
        {"a.jsonl",
         R"({"replay":{"model":"raft","commandSchema":"json"}})"
         "\n"
         R"({"tick":0,"source":"a","command":1})"
         "\n",
         std::string(line).append("\n{oops\n").append(line)},
        {"a.lmp", doom, "\x19\1"}}) {
    folder.write(name, kept + lost);
    const std::string result = run("recover --force --json -o saved.rply " + name).out;
    EXPECT_EQ(jsonAt(result, "lost/0/offset"), std::to_string(kept.size())) << result;
    EXPECT_EQ(jsonAt(result, "lost/0/bytes"), std::to_string(lost.size())) << result;
  }
}

TEST_F(Explanations, NameAGapOrAnOverlapBetweenTurns) {
  folder.write("before.txt", "start {}\n" + turns(0, 10));
  const auto append = [&](int first, const std::string& more = "") {
    folder.write("after.txt", "start {}\n" + turns(first, first + 5));
    return run("edit before.txt --append after.txt --force -o joined.txt" + more).err;
  };
  EXPECT_EQ(append(0), "");
  EXPECT_EQ(append(10), "");
  EXPECT_THAT(append(7), HasSubstr("starts 3 ticks before"));
  EXPECT_THAT(append(30), AllOf(HasSubstr("a gap of 20 ticks"), HasSubstr("--shift 20 --from 10")));
  EXPECT_EQ(append(30, " --shift 20 --from 10"), "");
  EXPECT_THAT(folder.read("joined.txt"), testing::EndsWith(turns(30, 35)));
  folder.write("both.txt", "start {}\n" + turns(0, 10) + turns(30, 35));
  EXPECT_THAT(run("inspect both.txt").err, HasSubstr("turn 30 follows turn 9"));
}

}  // namespace
}  // namespace replay::test
