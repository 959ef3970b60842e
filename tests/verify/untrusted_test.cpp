// `verify --untrusted`, as a leaderboard's server would use it.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Untrusted : public testing::Test {
 protected:
  Untrusted() { mustRun(folder, "replay record -o honest.rply --seed 7 --ticks 300 --ai 2"); }

  Ran rule(const std::string& arguments) {
    return shell(folder, "replay verify --untrusted --print random --json " + arguments);
  }
  std::string stateOf(const std::string& file) {
    return jsonAt(mustRun(folder, "replay state --json " + file), "state/random");
  }

  TempFolder folder;
};

TEST_F(Untrusted, EachAlteredSubmissionIsRefusedOrGivesTheTrueValue) {
  mustRun(folder, "replay convert honest.rply -o honest.jsonl; echo '{\"workers\":9}' > more.json");
  const auto edited = [](std::string_view filter) {
    return fmt::format("jq -c '{}' honest.jsonl | replay convert - -o x.rply", filter);
  };
  // Each has the command that makes it, and the verdict with any part that is refused.
  const std::vector<std::pair<std::string, std::string>> kinds = {
      {"replay record -o x.rply --seed 8 --ticks 300", "incompatible seed"},
      {"replay record -o x.rply --seed 7 --ticks 300 --config more.json", "incompatible config"},
      {"replay record -o x.rply --start honest.rply --ticks 10", "incompatible start"},
      {"replay truncate honest.rply --from 100 -o x.rply", "incompatible start"},
      {"faulty-game record -o x.rply --seed 7 --ticks 30", "incompatible model"},
      {edited(R"(if .replay then .replay.content = "mod" else . end)"), "incompatible content"},
      {edited("if .replay then .replay.tickRate = [1, 1] else . end"), "incompatible tickRate"},
      {edited("., if .tick == 5 and .hash then {tick, microseconds: 9} else empty end"),
       "incompatible tickLength"},
      {edited(R"(walk(if . == "ai2" then "admin" else . end))"), "incompatible source"},
      {R"((echo '{"replay":{"model":"colony","seed":7}}'; echo '{"tick":9999999,"marker":"m"}') |
          replay convert - -o x.rply)",
       "incompatible ticks"},
      {"head -c -40 honest.rply > x.rply", "incomplete"},
      {"cp honest.rply x.rply; printf X | dd of=x.rply bs=1 seek=900 conv=notrunc", "corrupt"},
      {"cat honest.rply honest.rply > x.rply", "corrupt"},
      {edited("select(.command | not)"), "diverged"},
      {edited("., select(.command) | del(.rejected)"), "diverged"},
      {edited(R"(if .tick == 299 and .hash then .hash = "0123456789abcdef" else . end)"),
       "diverged"},
      {edited("if .keyframe then .keyframe.random = \"1\" else . end"), "ok"},
      {edited(R"(if .replay then .replay.metadata = {random: "1"} else . end)"), "ok"},
      {edited(
           R"(., if .tick == 9 and .hash then {tick, marker: "won", byModel: true} else empty end)"),
       "ok"},
      {edited(R"(select(.hash or .keyframe or .source == "ai2" | not))"), "ok"},
      {"replay truncate honest.rply --to 200 -o x.rply", "ok"},
  };
  for (const auto& [command, expected] : kinds) {
    SCOPED_TRACE(command);
    shell(folder, "rm -f x.rply; " + command);
    const Ran ran = rule("x.rply --seed 7 --source ai1 --source ai2");
    const std::string verdict = jsonAt(ran.out, "verdict");
    EXPECT_EQ(verdict == "incompatible" ? verdict + " " + jsonAt(ran.out, "refused") : verdict,
              expected);
    EXPECT_EQ(ran.status == 0, expected == "ok");
    if (expected != "ok" && expected != "diverged") {
      EXPECT_EQ(jsonAt(ran.out, "values"), "{}");
      continue;
    }
    mustRun(folder, "replay record --script x.rply -o true.rply --force");
    EXPECT_EQ(jsonAt(ran.out, "values/random"), stateOf("true.rply"));
  }
}

TEST_F(Untrusted, PlaysFromTheSaveOrTheConfigThatTheServerNames) {
  folder.write("rules.json", "\xef\xbb\xbf{ \"workers\": 9 }\r\n");
  mustRun(folder, "replay record -o ruled.rply --workers 9 --ticks 50");
  EXPECT_EQ(jsonAt(rule("ruled.rply --config rules.json").out, "values/random"),
            stateOf("ruled.rply"));
  mustRun(folder, "replay state honest.rply --save level.rply");
  mustRun(folder, "replay record -o run.rply --start level.rply --ticks 50");
  for (const std::string start : {"level.rply", "honest.rply"})
    EXPECT_EQ(jsonAt(rule("run.rply --start " + start).out, "values/random"), stateOf("run.rply"));
  EXPECT_EQ(jsonAt(rule("honest.rply --start level.rply").out, "refused"), "start");
}

TEST_F(Untrusted, RefusesOptionsThatWouldDoNothing) {
  EXPECT_THAT(shell(folder, "replay verify honest.rply --seed 7").err,
              HasSubstr("add --untrusted"));
  EXPECT_THAT(rule("honest.rply --force-model").err, HasSubstr("no use for --force-model"));
  EXPECT_THAT(rule("honest.rply --start honest.rply --seed 7").err, HasSubstr("leave out --seed"));
  EXPECT_THAT(rule("--files-from /dev/null").err, HasSubstr("no replay was named"));
}

TEST_F(Untrusted, AMistypedFieldAndAMissingGameAreNotThePlayersFault) {
  const Ran typo = rule("honest.rply --seed 7 --print agee");
  EXPECT_EQ(typo.status, 2);
  EXPECT_THAT(typo.out, AllOf(HasSubstr("unchecked"), HasSubstr("did you mean")));
  EXPECT_EQ(jsonAt(rule("honest.rply --seed 7 --model exec:nosuch").out, "verdict"), "unchecked");
  EXPECT_EQ(jsonAt(rule("nosuch.rply").out, "verdict"), "unchecked");
}

/// A game in which a command does what it says.
constexpr const char* obedientGame = R"(
import json, os, sys, time
held = []
for line in sys.stdin:
    request = json.loads(line)
    answers = [{"protocol": 1, "name": "obedient", "commandSchema": "json"}] * (request["op"] == "hello")
    if request["op"] == "start" and request["seed"] == 13: os._exit(9)
    if request["op"] == "start" and request["seed"] == 14: time.sleep(100)
    answers += [{"hash": "01"}] * (request["op"] == "start")
    for tick, commands in enumerate(request.get("steps", []), request.get("firstTick", 0)):
        for each in commands:
            if each["command"] == "crash": os._exit(9)
            if each["command"] == "dawdle": time.sleep(0.5)
            if each["command"] == "hoard":
                with open("hoarder", "w") as file: print(os.getpid(), file=file)
            while each["command"] == "hoard" and len(held) < 400: held.append(b"x" * 2**20)
            if each["command"] == "hoard": time.sleep(100)
        print(json.dumps({"tick": tick, "hash": "01"}), flush=True)
    for answer in answers:
        print(json.dumps(answer), flush=True)
)";

TEST_F(Untrusted, AQueueIsAnsweredPathByPathAndABadOneCostsOnlyItself) {
  folder.write("game.py", obedientGame);
  for (const std::string word : {"walk", "crash", "dawdle", "hoard"}) {
    std::string text = R"({"replay":{"commandSchema":"json"}})";
    for (int tick = 0; tick < 200; ++tick)
      text += fmt::format("\n{{\"tick\":{},\"source\":\"p\",\"command\":\"{}\"}}", tick, word);
    folder.write(word + ".jsonl", text + "\n");
  }
  // The next path is sent only once the last has its answer.
  const auto answers = [&](const std::string& limit, const std::string& names) {
    return shell(folder, fmt::format(R"(
      coproc replay verify --untrusted --files-from - --json --model 'exec:python3 game.py' {}
      for name in {}; do
        echo $name.jsonl >&${{COPROC[1]}}; read -r -t 60 answer <&${{COPROC[0]}} || exit
        jq -r '[.file, .verdict, .refused // empty] | join(" ")' <<< "$answer"
      done)",
                                     limit, names))
        .lines();
  };
  EXPECT_THAT(answers("--max-memory 200", "walk crash walk hoard walk"),
              ElementsAre("walk.jsonl ok", "crash.jsonl crashed", "walk.jsonl ok",
                          "hoard.jsonl incompatible memory", "walk.jsonl ok"));
  EXPECT_THAT(answers("--max-seconds 3", "dawdle walk"),
              ElementsAre("dawdle.jsonl timeout", "walk.jsonl ok"));
}

TEST_F(Untrusted, AGameThatDiesOrHangsInItsStartIsNotThePlayersFault) {
  folder.write("game.py", obedientGame);
  for (const std::string seed : {"13", "14 --max-seconds 1"}) {
    folder.write("x.jsonl",
                 R"({"replay":{"commandSchema":"json","seed":)" + seed.substr(0, 2) + "}}\n");
    EXPECT_EQ(jsonAt(rule("x.jsonl --model 'exec:python3 game.py' --seed " + seed).out, "verdict"),
              "unchecked");
  }
}

TEST_F(Untrusted, TheLimitsHoldWhileNobodyReadsTheAnswers) {
  folder.write("game.py", obedientGame);
  folder.write("hoard.jsonl", R"({"replay":{"commandSchema":"json"}}
{"tick":0,"source":"p","command":"hoard"}
)");
  // The first answer is too long for a pipe. It is read only once the second game has been ended.
  const Ran ran = shell(folder, R"(printf '%0100000d\nhoard.jsonl\n' 0 |
    replay verify --untrusted --files-from - --json --model 'exec:python3 game.py' -j 1 \
      --max-memory 200 | {
      for try in $(seq 300); do
        test -s hoarder && ! grep -qs game.py /proc/$(cat hoarder)/cmdline && echo ended && break
        sleep 0.1
      done
      jq -r .verdict
    })");
  EXPECT_THAT(ran.lines(), ElementsAre("ended", "unchecked", "incompatible"));
}

TEST_F(Untrusted, APlainVerifyAlsoAnswersAQueue) {
  const Ran ran = shell(folder, R"(coproc replay verify --files-from - --print age
    for name in honest nosuch honest; do
      echo $name.rply >&${COPROC[1]}; read -r -t 60 answer <&${COPROC[0]} || exit; echo "$answer"
    done)");
  EXPECT_THAT(ran.lines(), ElementsAre(HasSubstr("age = 300"), HasSubstr("cannot open"),
                                       HasSubstr("age = 300")));
}

TEST_F(Untrusted, APlainVerifyPrintsWhatTheGameGivesEvenIfThatDiverges) {
  const std::string verify = "replay verify honest.rply --json --print random ";
  EXPECT_EQ(jsonAt(mustRun(folder, verify), "values/random"), stateOf("honest.rply"));
  folder.write("more.json", R"({"workers":9})");
  mustRun(folder, "replay record --script honest.rply --config more.json -o more.rply");
  const Ran changed = shell(folder, verify + "--config more.json | replay verify --merge - --json");
  EXPECT_EQ(jsonAt(changed.out, "verdict"), "diverged");
  EXPECT_EQ(jsonAt(changed.out, "values/random"), stateOf("more.rply"));
  EXPECT_EQ(shell(folder, verify + "--print agee").status, 2);
}

TEST_F(Untrusted, AnswersInTheOrderOfThePaths) {
  mustRun(folder, "replay record -o long.rply --seed 7 --ticks 20000");
  const std::vector<std::string> lines =
      shell(folder,
            "printf '%s\\0' long.rply honest.rply - honest.rply | replay verify "
            "--untrusted --seed 7 --files-from - -j 3 --print age")
          .lines();
  EXPECT_THAT(lines, ElementsAre(HasSubstr("age = 20000"), HasSubstr("age = 300"),
                                 HasSubstr("cannot open"), HasSubstr("age = 300")));
}

}  // namespace
}  // namespace replay::test
