#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "os/file.h"
#include "support/shell.h"
#include "verify/stack_signature.h"

namespace replay::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

constexpr const char* asPlugin = "replay {} --model " MISHAPS_PLUGIN;
constexpr const char* asBuiltIn = "mishaps-game {}";
constexpr const char* asServed = "replay {} --model exec:mishaps-served";

class Mishaps : public testing::Test {
 protected:
  /// Records `name`.rply, with one of `commands` in each tick.
  void record(const std::string& name, const std::vector<std::string>& commands) {
    std::string text;
    for (int tick = 0; const std::string& command : commands)
      text += fmt::format(R"({{"tick":{},"source":"p1","command":"{}"}})"
                          "\n",
                          tick++, command);
    folder.write("script.txt", text);
    mustRun(folder, "BEHAVE=1 mishaps-game record --script script.txt -o " + name + ".rply");
  }
  void recordEach(const std::vector<std::string>& commands) {
    for (const std::string& command : commands) record(command, {"wait", command});
  }

  Ran run(const std::string& route, const std::string& arguments) {
    return shell(folder, "ulimit -c 0; " + fmt::format(fmt::runtime(route), arguments));
  }

  static std::string lineOf(const std::string& comment) {
    const Ran source{.out = os::readFile(sourcePath("tests/stacks/programs/mishaps.cpp"))};
    const std::vector<std::string> lines = source.lines();
    const auto found = std::ranges::find_if(
        lines, [&](const std::string& line) { return line.ends_with("// " + comment); });
    return std::to_string(found - lines.begin() + 1);
  }

  static std::size_t groupsIn(const Ran& ran) {
    std::set<std::string> groups;
    for (const std::string& line : ran.lines()) groups.insert(jsonAt(line, "group"));
    return groups.size();
  }

  TempFolder folder;
};

TEST_F(Mishaps, RecordKeepsWhatEndedItsGame) {
  for (const auto& [command, type] : {std::pair("null", "SIGSEGV"),
                                      {"deep", "SIGSEGV"},
                                      {"assert", "SIGABRT"},
                                      {"throw", "std::runtime_error"}}) {
    SCOPED_TRACE(command);
    record("script", {"wait", command});
    EXPECT_NE(run(asBuiltIn, "record --script script.rply -o ended.rply").status, 0);
    const std::string facts = run(asBuiltIn, "inspect ended.rply --json").out;
    EXPECT_EQ(jsonAt(facts, "crash/type"), type);
    EXPECT_EQ(jsonAt(facts, "crash/tick"), "1");
    EXPECT_EQ(jsonAt(facts, "crash/stack/0/module"), "mishaps-game");
    mustRun(folder, "rm *.rply");
  }
}

class EachRoute : public Mishaps, public testing::WithParamInterface<const char*> {
 protected:
  /// Each of `commands` must fail at the line of its comment, in `function`.
  void expectPlaces(const std::vector<std::string>& commands, const std::string& function,
                    const std::string& verdict, const std::string& options = "") {
    recordEach(commands);
    const Ran ran = run(GetParam(), "verify *.rply --json " + options);
    ASSERT_EQ(ran.lines().size(), commands.size()) << ran.err;
    for (const std::string& line : ran.lines()) {
      SCOPED_TRACE(line);
      const std::string file = jsonAt(line, "file");
      const std::string command = file.substr(0, file.find('.'));
      EXPECT_EQ(jsonAt(line, "verdict"), verdict);
      EXPECT_EQ(jsonAt(line, "failingTick"), "1");
      EXPECT_EQ(jsonAt(line, "stack/0/function"), function);
      EXPECT_THAT(jsonAt(line, "stack/0/file"), EndsWith("/programs/mishaps.cpp"));
      EXPECT_EQ(jsonAt(line, "stack/0/line"), lineOf(command));
      EXPECT_THAT(jsonAt(line, "output"), HasSubstr("\"doing wait\",\"doing " + command + '"'));
    }
    EXPECT_EQ(groupsIn(ran), commands.size());
    EXPECT_THAT(ran.err, Not(HasSubstr("\x1e")));
  }
};

constexpr std::array routeNames = {"Plugin", "BuiltIn", "Served", "Hosted"};
INSTANTIATE_TEST_SUITE_P(Stacks, EachRoute,
                         testing::Values(asPlugin, asBuiltIn, asServed,
                                         "replay {} --model 'exec:mishaps-game host'"),
                         [](const auto& each) { return routeNames.at(each.index); });

TEST_P(EachRoute, GivesACrashItsLineAndTheLastOutput) {
  expectPlaces({"null", "null2", "call", "assert", "throw", "at", "exit", "thread", "thread-throw"},
               "mishaps::crash", "crashed");
}

TEST_P(EachRoute, GivesAHangTheLineOfItsLoop) {
  std::vector<std::string> loops = {"spin", "spin2", "sleep"};
#ifdef __x86_64__
  loops.emplace_back("busy");
#endif
  expectPlaces(loops, "mishaps::hang", "timeout", "--timeout 0.5 -j 4");
}

TEST_P(EachRoute, GroupsByPlaceAndNotByMessage) {
  recordEach({"throw", "deep", "nested", "require", "require2"});
  record("throw-later", {"wait", "wait", "wait", "throw"});
  record("nested-deeper", {"wait", "wait", "nested"});
  record("deep-later", {"wait", "wait", "deep"});
  const Ran ran = run(GetParam(), "verify *.rply --json");
  EXPECT_EQ(groupsIn(ran), 5) << ran.out;
  EXPECT_THAT(ran.out, HasSubstr("a recursion of mishaps::ping, mishaps::pong"));
}

TEST_P(EachRoute, LeavesTheGamesOwnHandlerWorking) {
  record("recovers", {"handled", "handled", "wait"});
  record("killed", {"handled", "kill"});
  const std::string route = std::string("RECOVER=1 ") + GetParam();
  EXPECT_THAT(run(route, "verify recovers.rply --json").out, Not(HasSubstr("crashed")));
  // The fault that was handled is not taken for the crash.
  EXPECT_THAT(run(route, "verify killed.rply --json").out,
              testing::AllOf(HasSubstr("crashed"), Not(HasSubstr("\"stack\""))));
}

TEST_P(EachRoute, MinimizeKeepsToTheSameCrash) {
  record("both", {"wait", "careful", "wait", "risky"});
  const std::string line = run(GetParam(), "minimize both.rply -o small.rply --json").out;
  EXPECT_EQ(jsonAt(line, "commands"), "2") << line;
  EXPECT_EQ(jsonAt(line, "stack/0/line"), lineOf("null2"));
}

TEST_F(Mishaps, GroupsAFatalErrorByTheCallThatRaisedIt) {
  recordEach({"ammo", "ammo2", "ensure", "ensure2"});
  EXPECT_EQ(groupsIn(run(asPlugin, "verify ammo.rply ammo2.rply --json")), 1);
  EXPECT_EQ(groupsIn(run(asPlugin, "verify *.rply --json")), 3);
  const std::string blamed = run(asPlugin, "blame ammo.rply --json").out;
  EXPECT_EQ(jsonAt(blamed, "leads/0/line"), lineOf("ammo"));
  EXPECT_EQ(jsonAt(blamed, "leads/1/line"), lineOf("fatal"));
}

TEST_F(Mishaps, SaysThatAnOverflowOnASecondThreadLeavesNoStack) {
  recordEach({"thread-deep"});
  EXPECT_THAT(run(asPlugin, "verify thread-deep.rply").out,
              testing::AllOf(HasSubstr("crashed at tick 1"), HasSubstr("It left no stack")));
}

TEST_F(Mishaps, ShowsWhatAServedGamePrintedBeforeItsCrashFirst) {
  recordEach({"thread-throw"});
  EXPECT_THAT(jsonAt(run(asServed, "verify thread-throw.rply --json").out, "output"),
              testing::StartsWith(R"(["doing wait","doing thread-throw","terminate called)"));
}

TEST_F(Mishaps, NamesTheEmulatorIfTheProgramCannotBeStartedAgain) {
  recordEach({"wait"});
  for (const char* call : {"verify wait.rply", "minimize wait.rply -o small.rply"}) {
    const Ran ran = run("EMULATED=1 mishaps-game {}", call);
    EXPECT_EQ(ran.status, 2) << call;
    EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("QEMU"), Not(HasSubstr("main()")))) << call;
  }
}

TEST(StackSignature, KnowsAnErrorHelperFromAGamesRule) {
  const auto isHelper = [](const char* name) {
    return withoutErrorHelpers({{name}, {"step"}}).size() == 1;
  };
  for (const char* name :
       {"I_Error", "Log::fatal", "b2DefaultAssertFcn", "Rules.require", "die", "CHECK"})
    EXPECT_TRUE(isHelper(name)) << name;
  for (const char* name :
       {"P_CheckSight", "Unit::die", "Error::draw", "spreadTerror", "G_ExitLevel", ""})
    EXPECT_FALSE(isHelper(name)) << name;
  EXPECT_EQ(withoutErrorHelpers({{"fatal"}}).size(), 1);
}

TEST_F(Mishaps, ShowsTheStackInEveryReport) {
  recordEach({"assert"});
  const std::string place = "mishaps.cpp:" + lineOf("assert") + " in mishaps::crash";
  const std::string json = run(asPlugin, "verify assert.rply --json --junit junit.xml").out;
  folder.write("shard.jsonl", json);
  for (const std::string& text :
       {run(asPlugin, "verify assert.rply").out, run(asPlugin, "synctest assert.rply").out,
        run(asPlugin, "minimize assert.rply -o small.rply").out, folder.read("junit.xml"),
        run(asPlugin, "explore assert.rply --games 20").out,
        shell(folder, "replay verify --merge shard.jsonl").out}) {
    EXPECT_THAT(text, HasSubstr(place));
    EXPECT_THAT(text, HasSubstr("sink == 12345"));
  }
  EXPECT_THAT(run(asPlugin, "record --script script.txt -o again.rply").err, HasSubstr(place));
  const std::string merged = shell(folder, "replay verify --merge shard.jsonl --json").out;
  for (const char* member : {"stack", "output", "group"})
    EXPECT_EQ(jsonAt(merged, member), jsonAt(json, member));
}

TEST_F(Mishaps, TellsAStrippedGamesCrashesApartByAddress) {
  recordEach({"null", "null2"});
  record("null-later", {"wait", "wait", "null"});
  mustRun(folder, "strip -o bare.so " MISHAPS_PLUGIN);
  EXPECT_EQ(groupsIn(run("replay {}", "verify *.rply --json --model ./bare.so")), 2);
  EXPECT_THAT(run("replay {}", "verify null.rply --model ./bare.so").out,
              testing::AllOf(HasSubstr("bare.so+0x"), HasSubstr("bare.so is stripped")));
}

TEST_F(Mishaps, PassesOnAllOutputAndKeepsEachReplaysApart) {
  record("a", {"chatter"});
  record("b", {"throw"});
  const Ran ran = run(asPlugin, "verify a.rply b.rply -j 1 --json");
  EXPECT_EQ(std::ranges::count(Ran{.out = ran.err}.lines(), "doing chatter"), 30'000);
  EXPECT_EQ(jsonAt(ran.lines().at(1), "output"), R"(["doing throw"])");
}

TEST_F(Mishaps, HostEndsAGameThatTakesLongerThanItsTimeout) {
  recordEach({"spin"});
  const std::string line =
      run("replay {}", "verify spin.rply --json --model 'exec:mishaps-game host --timeout 0.3'")
          .out;
  EXPECT_THAT(jsonAt(line, "cause"), HasSubstr("it gave no answer in 0.3 s"));
  EXPECT_EQ(jsonAt(line, "stack/0/line"), lineOf("spin"));
}

TEST_F(Mishaps, TakesTheStackThatAProtocolGameSends) {
  recordEach({"wait"});
  folder.write("game.py", R"(import json, sys
for request in map(json.loads, sys.stdin):
    answers = {"hello": {"protocol": 1, "name": "mishaps"}, "start": {"hash": "01"},
               "step": {"error": "no luck", "stack": json.loads(sys.argv[1])}}
    print(json.dumps(answers.get(request["op"], {})), flush=True)
)");
  const auto verified = [&](const std::string& stack) {
    folder.write("stack", stack);
    return run("replay {}",
               R"x(verify wait.rply --json --model 'exec:python3 game.py "$(cat stack)"')x")
        .out;
  };
  EXPECT_EQ(
      jsonAt(verified(R"([{"function":"hit","file":"/a/unit.js","line":7},{"function":"step"}])"),
             "group"),
      "crashed: an exception in hit (unit.js:7), from step");
  EXPECT_THAT(jsonAt(verified(R"("at hit, line 7")"), "cause"), EndsWith("it failed: no luck"));
}

}  // namespace
}  // namespace replay::test
