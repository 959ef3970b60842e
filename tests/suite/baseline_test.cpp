// A red build explains itself.

#include <csignal>

#include "farm_suite.h"
#include "suite/revision.h"
#include "support/errors.h"

namespace replay::test {
namespace {

/// Its game uses the Python package, so it can be traced. A wrong price spreads to another field
/// in each replay.
class Baseline : public FarmSuite {
 protected:
  static constexpr const char* game = R"(import libreplay


class Mill:
    name = "mill"

    def start(self, seed, config):
        self.gold = 100
        self.echo = [0, 0, 0]

    def buy(self, count):
        self.gold -= 5 * count

    def sell(self, count):
        self.gold += 3 * count

    def step(self, commands):
        if self.gold < 100:
            self.echo[self.gold % 3] += 1
        for _, command in commands:
            getattr(self, command["type"])(command["count"])

    def state(self):
        return {"echo": self.echo, "gold": self.gold}


libreplay.serve(Mill())
)";

  Baseline() {
    must("git rm -qr replays farm.py; mkdir replays");
    must(fmt::format("cp -r '{}' '{}'", sourcePath("libreplay/bindings/python/libreplay"),
                     packages.path()));
    folder.write("src, 1%/mill.py", game);
    useBaseline("git:main");
    recordOne("buy", "buy", 1);
    must("git add .; git commit -qm mill");
  }

  void useBaseline(const std::string& name, const std::string& more = "") const {
    folder.write("replay.toml",
                 fmt::format("model = \"{}\"\nreplays = 'replays'\n{}{}", model,
                             name.empty() ? "" : "baseline = \"" + name + "\"\n", more));
  }
  void recordOne(const std::string& name, std::string_view kind, int count) const {
    folder.write("script.jsonl",
                 fmt::format(R"({{"tick":9,"source":"p1","command":{{"type":"{}","count":{}}}}})",
                             kind, count));
    must(
        fmt::format("replay record -o replays/{}.rply --script script.jsonl --ticks 50 "
                    "--no-history --model \"{}\"",
                    name, model));
  }
  void change(std::string_view from, std::string_view to) const {
    must(fmt::format("sed -i 's/{}/{}/' src*/mill.py", from, to));
  }
  [[nodiscard]] std::string json(int status, const std::string& more = "") const {
    return exits(status, "replay verify --json 2>/dev/null " + more);
  }
  /// How often each group is given, as `uniq -c` counts it.
  [[nodiscard]] std::string groupsIn(const std::string& results) const {
    return must(fmt::format(R"(grep -o '"group":"[^"]*"' {} | cut -d'"' -f4 | sort | uniq -c |
                               sed 's/^ *//')",
                            results));
  }

  /// It holds a copy of the package, so that Python can keep its bytecode there.
  TempFolder packages;
  const std::string model = fmt::format(
      "exec:PYTHONPATH={} PYTHONDONTWRITEBYTECODE= REPLAY_LIBRARY={} /usr/bin/python3 -S "
      "src*/mill.py",
      packages.path(), C_LIBRARY);
};

TEST_F(Baseline, GivesTheExactFieldsAndTheLineUnasked) {
  change("-= 5", "-= 6");
  const std::string result = json(1);
  EXPECT_EQ(jsonAt(result, "fieldsTick"), "9");
  EXPECT_EQ(jsonAt(result, "fields"), R"([{"path":"gold","a":95,"b":94}])");
  EXPECT_EQ(jsonAt(result, "leads/0/line"), "12");
  EXPECT_EQ(jsonAt(result, "group"), "diverged: mill.py:12 in Mill.buy");
  EXPECT_THAT(result, Not(HasSubstr("suspects")));
  const std::string text = exits(1, "replay verify 2>/dev/null");
  EXPECT_LT(text.find("gold: 95 -> 94"), text.find("self.gold -= 6 * count"));
  EXPECT_LT(text.find("self.gold -= 6 * count"), text.find("> tick 9"));
  EXPECT_THAT(text, AllOf(HasSubstr("replay debug replays/buy.rply --at 9\n"),
                          Not(HasSubstr("replay blame")), Not(HasSubstr("baseline"))));
}

TEST_F(Baseline, GivesEachVerdictOnce) {
  recordOne("sell", "sell", 1);
  change("-= 5", "-= 6");
  const std::string text = exits(1, "replay verify 2>/dev/null");
  EXPECT_EQ(text.find("buy.rply: diverged"), text.rfind("buy.rply: diverged"));
  EXPECT_THAT(text, HasSubstr("More on replays/buy.rply at tick 9:\n"));
}

TEST_F(Baseline, FindsTheTickBetweenTheHashesOfALeanReplay) {
  must("replay bless --lean");
  change("-= 5", "-= 6");
  const std::string result = json(1);
  EXPECT_EQ(jsonAt(result, "failingTick"), "32");
  EXPECT_EQ(jsonAt(result, "fieldsTick"), "9");
  EXPECT_EQ(jsonAt(result, "leads/0/line"), "12");
  EXPECT_THAT(jsonAt(result, "debug"), testing::EndsWith("--at 9"));
}

TEST_F(Baseline, IsLeftAloneByARunThatPasses) {
  useBaseline("exec:touch ran");
  EXPECT_EQ(exits(0, "replay verify"), "replays/buy.rply: ok, 50 ticks, 50 hashes checked\n");
  useBaseline("git:nowhere");
  exits(0, "replay verify");
  change("-= 5", "-= 6");
  useBaseline("exec:touch ran", "[[quarantine]]\nreplays = 'replays'\nreason = 'dearer'\n");
  exits(0, "replay verify");
  exits(1, "replay verify --bisect");
  exits(0, "replay report replays/buy.rply -o page.html; replay check replays");
  exits(1, "test -e ran || test -e .git/replay");
}

TEST_F(Baseline, ThatCannotBeUsedLeavesTheFailureAsItWas) {
  recordOne("more", "buy", 2);
  change("-= 5", "-= 6");
  useBaseline("");
  const std::string plain = json(1, "replays/buy.rply");
  for (const auto& [name, more, reason] :
       {std::tuple<std::string, std::string, std::string>("git:nowhere", "", "no such revision"),
        {"git:main", "build = 'echo broken; false'", "its build failed"},
        {"missing.so", "", "missing.so"},
        {"nobody", "", "nobody"},
        {"colony", "", "colony"},
        {"exec:exit 7", "", "status 7"},
        {"exec:sleep 60", "start-timeout = 2", "cannot be used"},
        {model, "", "it diverged too"}}) {
    useBaseline(name, more);
    const std::string result = json(1, "replays/buy.rply");
    EXPECT_THAT(jsonAt(result, "notes"), AllOf(HasSubstr("The baseline"), HasSubstr(reason)));
    EXPECT_THAT(result, Not(HasSubstr("leads")));
    for (const char* member : {"verdict", "cause", "failingTick", "fields", "group"})
      EXPECT_EQ(jsonAt(result, member), jsonAt(plain, member)) << name;
  }
  EXPECT_EQ(exits(1, "replay verify 2>/dev/null | grep -c 'The baseline'"), "1\n");
}

TEST_F(Baseline, ExplainsAGameWhoseStartDoesNotResetAll) {
  change("name = .*", "&; buys = 0");
  change("self.gold -= 5 . count", "Mill.buys += 1; & * Mill.buys");
  must("git commit -qam leaks; replay verify");
  change("-= 5", "-= 6");
  for (const std::string& result : {json(1), json(1, "--against git:main")}) {
    EXPECT_EQ(jsonAt(result, "fields"), R"([{"path":"gold","a":95,"b":94}])");
    EXPECT_EQ(jsonAt(result, "leads/0/line"), "12");
  }
}

TEST_F(Baseline, ServesBlameWhichGoesOnWithoutOneThatCannotBeUsed) {
  change("-= 5", "-= 6");
  const std::string blame = "replay blame replays/buy.rply --json 2>/dev/null";
  EXPECT_EQ(jsonAt(exits(1, blame), "leads/0/kind"), "value");
  for (const char* name : {"git:nowhere", "missing.so", "exec:exit 7"}) {
    useBaseline(name);
    const std::string result = exits(1, blame + " --field gold");
    EXPECT_EQ(jsonAt(result, "leads/0/why"), "written by") << name;
    EXPECT_THAT(jsonAt(result, "notes/0"), HasSubstr("The baseline cannot be used")) << name;
  }
}

TEST_F(Baseline, WarnsOfAGameThatPlaysDifferentlyWhenItIsTraced) {
  change("-= 5 . count", "-= 6 * count + bool(__import__(\"sys\").gettrace())");
  EXPECT_THAT(jsonAt(json(1), "notes"), HasSubstr("so the leads may mislead"));
}

TEST_F(Baseline, HasACheckoutThatNoSearchOfAFolderEnters) {
  change("-= 5", "-= 6");
  exits(1, "replay verify");
  EXPECT_EQ(must("replay verify . --list"), "./replays/buy.rply\n");
}

TEST_F(Baseline, WhoseBuildHangsCostsNoVerdict) {
  recordOne("sell", "sell", 1);
  change("-= 5", "-= 6");
  useBaseline("git:main", fmt::format("build = 'echo $$ > {}; exec sleep 600'", packages / "id"));
  const auto signalled = [&](int signal, std::string_view options) {
    return exits(128 + signal, fmt::format(R"(id={0}; rm -f $id; replay verify {2} 2>/dev/null &
        until [ -s $id ]; do sleep 0.01; done; kill -{1} $!; wait $!; status=$?
        while grep -qs sleep /proc/$(cat $id)/cmdline; do sleep 0.01; done; exit $status)",
                                           packages / "id", signal, options));
  };
  EXPECT_THAT(signalled(SIGKILL, "--junit report.xml"),
              AllOf(HasSubstr("buy.rply: diverged at tick 9"), HasSubstr("sell.rply: ok")));
  EXPECT_THAT(folder.read("report.xml"), HasSubstr(R"(tests="2" failures="1" errors="0")"));
  EXPECT_THAT(signalled(SIGTERM, "--json"),
              AllOf(HasSubstr(R"("verdict":"diverged")"), HasSubstr(R"("verdict":"ok")"),
                    HasSubstr("its build was interrupted")));
}

TEST_F(Baseline, HasATimeLimitForItsBuild) {
  const Error error = errorOf([&] {
    modelAtRevision({.revision = "main",
                     .model = model,
                     .modelFolder = folder.path(),
                     .build = "sleep 600",
                     .buildFolder = folder.path(),
                     .mostBuildTime = std::chrono::minutes(0)});
  });
  EXPECT_EQ(error.code(), ErrorCode::Timeout);
}

TEST_F(Baseline, IsFoundFromTheSuitesFolderAndMayFailAfterTheTick) {
  must("sed 's/self.echo.self.gold % 3. += 1/raise ValueError/' src*/mill.py > old.py");
  useBaseline(model.substr(0, model.find("src*")) + "old.py");
  change("-= 5", "-= 6");
  const std::string result = exits(1, "cd replays; replay verify --json 2>/dev/null");
  EXPECT_EQ(jsonAt(result, "fieldsTick"), "9");
  EXPECT_EQ(jsonAt(result, "leads/0/function"), "Mill.buy");
}

TEST_F(Baseline, FindsAValueThatTheStartSetOutsideTheState) {
  change("self.gold = 100", R"(&\n        self.prices = []\n        self.prices.append(5))");
  change("-= 5", "-= self.prices[0]");
  must("git commit -qam price");
  change("append(5)", "append(6)");
  const std::string result = json(1);
  EXPECT_EQ(jsonAt(result, "group"), "diverged: mill.py:10 in Mill.start") << result;
  EXPECT_THAT(jsonAt(result, "leads/0/why"), testing::EndsWith("at the start"));
}

TEST_F(Baseline, PartsTwoBugsInOneFieldAndWithoutItOneBugIsOneGroup) {
  recordOne("buy2", "buy", 2);
  recordOne("buy3", "buy", 4);
  recordOne("sell", "sell", 1);
  change("-= 5", "-= 6");
  useBaseline("");
  EXPECT_THAT(exits(1, "replay verify"),
              AllOf(HasSubstr("diverged: the first field is not known (3 replays)"),
                    HasSubstr("replay blame replays/buy.rply\n"), HasSubstr("baseline = ")));
  change("+= 3", "+= 2");
  exits(1, "replay verify --against git:main --json > against.json");
  useBaseline("git:main");
  exits(1, "replay verify --shard 1/2 --json > 1.json; replay verify --shard 2/2 --json > 2.json");
  exits(1, "replay verify --merge 1.json 2.json --json > merged.json");
  for (const char* results : {"against.json", "merged.json"}) {
    EXPECT_EQ(groupsIn(results),
              "3 diverged: mill.py:12 in Mill.buy\n1 diverged: mill.py:15 in Mill.sell\n");
  }
  EXPECT_THAT(exits(1, "replay verify --merge 1.json 2.json"),
              HasSubstr("      | self.gold += 2 * count\n"));
  EXPECT_THAT(exits(1, "replay verify --fail-fast"),
              AllOf(HasSubstr("self.gold -= 6"), HasSubstr("1 diverged, 3 not run")));
}

TEST_F(Baseline, TracesAFewOfManyAndClaimsNoLeadForTheOthers) {
  recordOne("z", "sell", 2);
  must("for n in $(seq 10 27); do cp replays/buy.rply replays/copy$n.rply; done");
  change("-= 5", "-= 6");
  change("+= 3", "+= 2");
  exits(1, "replay verify --json > all.json");
  EXPECT_EQ(
      must("grep -c '\"leads\"' all.json; grep '\"resembles\"' all.json | grep -vc leads\\\""),
      "16\n4\n");
  EXPECT_EQ(groupsIn("all.json"),
            "19 diverged: mill.py:12 in Mill.buy\n1 diverged: mill.py:15 in Mill.sell\n");
  EXPECT_THAT(exits(1, "replay verify --merge all.json | tail -n 24; false"),
              HasSubstr("Mill.buy (19 replays; 4 not traced, but with like fields)\n"
                        "  | self.gold -= 6 * count\n  gold: 95 -> 94\n"));
}

TEST_F(Baseline, PutsTheAnnotationOnTheLineAndTheLeadInEachReport) {
  change("-= 5 . count", "-= 6 * count  # <b>100%");
  for (const std::string workspace : {"unset GITHUB_WORKSPACE", "export GITHUB_WORKSPACE=$PWD"}) {
    EXPECT_THAT(exits(1, workspace + "; cd replays; GITHUB_STEP_SUMMARY=../step.md replay verify "
                                     "--github --junit ../report.xml"),
                AllOf(HasSubstr("\n::error file=src%2C 1%25/mill.py,line=12,title=diverged%3A "
                                "mill.py%3A12 in Mill.buy::"),
                      HasSubstr("# <b>100%25%0A")));
  }
  EXPECT_THAT(folder.read("step.md"), HasSubstr("`self.gold -= 6 * count  # <b>100%`"));
  EXPECT_THAT(must("xmllint --xpath 'string(//failure)' report.xml"),
              AllOf(HasSubstr("mill.py:12 in Mill.buy"), HasSubstr("# <b>100%")));
  exits(1,
        R"(replay verify replays/buy.rply --json | sed 's/"why":/"guess":true,&/' > guess.json)");
  EXPECT_THAT(exits(1, "replay verify --merge guess.json --github"),
              HasSubstr("\n::error file=replays/buy.rply,title="));
}

TEST_F(Baseline, ACrashIsAnnotatedAtItsInnermostFrameInTheGame) {
  change("self.gold -= 5 . count", "print(\"no coins\"); self.gold -= count \\/ 0");
  EXPECT_THAT(exits(1, "unset GITHUB_WORKSPACE; replay verify --github 2>/dev/null"),
              AllOf(HasSubstr("  Stack, innermost first:\n    src, 1%/mill.py:12 in Mill.buy\n"),
                    HasSubstr("  The game's last output:\n"),
                    HasSubstr("::error file=src%2C 1%25/mill.py,line=12,")));
  exits(1, "test -e .git/replay");
}

TEST_F(Baseline, ThePageHasTheLeadAndNothingOfThisMachine) {
  change("-= 5", "-= 6");
  must("replay report replays/buy.rply -o page.html --suite replay.toml");
  EXPECT_THAT(folder.read("page.html"), HasSubstr(R"(["src, 1%/mill.py:12","Mill.buy"])"));
  useBaseline("git:main", "build = 'KEY=hunter2 false'");
  EXPECT_THAT(exits(0, "replay report replays/buy.rply -o failed.html --suite replay.toml"),
              HasSubstr("its build failed"));
  exits(1, fmt::format(R"(grep -F -e "$PWD" -e '{}' -e hunter2 page.html failed.html)",
                       packages.path()));
}

}  // namespace
}  // namespace replay::test
