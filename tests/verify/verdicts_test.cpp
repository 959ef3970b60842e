// A verdict claims only what was checked, and blames the right thing.

#include "support/vault_folder.h"

namespace replay::test {
namespace {

class Verdicts : public VaultFolder {
 protected:
  void record(const std::string& name, const std::string& options) const {
    must(fmt::format("game record -o {} --script story.jsonl --ticks 700 {}", name, options));
  }
};

TEST_F(Verdicts, NameAFieldThatTheHashMisses) {
  record("blind.rply", "--model unhashed-heat");
  EXPECT_EQ(at(json("game verify blind.rply --model unhashed-heat", 0), {"keyframesChecked"}), "3");
  const std::string result = json("game verify blind.rply --model unhashed-rounding", 1);
  EXPECT_EQ(at(result, {"verdict", "failingTick", "fields/0/path"}), "diverged 599 heat");
  EXPECT_THAT(at(result, {"cause"}), HasSubstr("the hash misses it"));
  must(
      "game bless blind.rply --model unhashed-rounding; game verify blind.rply --model "
      "unhashed-rounding");
}

TEST_F(Verdicts, RefuseContentOnEitherSideAlone) {
  record("modded.rply", "--model modded");
  for (const char* call : {"story.rply --model modded", "modded.rply"}) {
    const std::string result = json(fmt::format("game verify {}", call), 2);
    EXPECT_EQ(at(result, {"verdict"}), "incompatible");
    EXPECT_THAT(at(result, {"error"}),
                testing::AllOf(HasSubstr("hard mode"), HasSubstr("--force-model")));
    must(fmt::format("game verify {} --force-model", call));
  }
}

TEST_F(Verdicts, NameTheChannelsThatWereNotChecked) {
  must(R"(game convert story.rply -o - --format jsonl |
          sed '/"tick":5,"hash"/a {"tick":5,"hash":"0bad","channel":"physics"}' > extra.jsonl)");
  EXPECT_EQ(at(json("game verify extra.jsonl", 0), {"uncheckedChannels"}), R"(["physics"])");
  EXPECT_THAT(must("game verify extra.jsonl"), HasSubstr("Not checked: 1 hash channel"));
  EXPECT_THAT(run("game diff extra.jsonl story.rply").err, HasSubstr("physics"));
  EXPECT_THAT(must("game bless extra.jsonl --dry-run"), HasSubstr("physics"));
}

TEST_F(Verdicts, BlameNondeterminismAndNotTheBuild) {
  for (const std::string model : {"clock", "salted"}) {
    record("own.rply", "--force --model " + model);
    const Ran ran = run("game verify own.rply --model " + model);
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.out,
                testing::AllOf(HasSubstr("diverged at tick 150: the game is nondeterministic"),
                               HasSubstr("replay synctest"), Not(HasSubstr("bless"))));
  }
  EXPECT_THAT(run("game verify story.rply --model off-by-one").out,
              Not(HasSubstr("nondeterministic")));
}

TEST_F(Verdicts, BlameNondeterminismWithAnotherBuildToo) {
  for (const char* builds : {"--model clock --against vault", "--model vault --against salted"}) {
    EXPECT_EQ(at(json(fmt::format("game verify story.rply {}", builds), 1), {"nondeterministic"}),
              "true");
  }
}

TEST_F(Verdicts, DoNotBlameTheGameForHowTheProgramWasStarted) {
  must("game verify story.rply 2>&- <&-; mkdir assets; cp story.rply assets/a.rply");
  must("VAULT_ASSETS=assets faulty-game verify a.rply --against vault");
  EXPECT_THAT(trouble("VAULT_LOCK=lock faulty-game verify story.rply"),
              HasSubstr("runCommandLine"));
}

TEST_F(Verdicts, AllowAJsonStateToGainAFieldButNotToChangeANull) {
  const auto gameWith = [&](const std::string& member) {
    must(fmt::format(R"(sed 's/"save": game.state/"save": {{**game.state, {}}}/' '{}' > tiles.py)",
                     member, sourcePath("tools/examples/python/tiles.py")));
    return std::string(" --model 'exec:python3 tiles.py'");
  };
  must("replay record -o tiles.rply --ticks 9" + gameWith(R"("best": None)"));
  must("replay verify tiles.rply" + gameWith(R"("best": None, "new": 1)"));
  EXPECT_EQ(at(json("replay verify tiles.rply" + gameWith(R"("best": 3)"), 1), {"fields/0/path"}),
            "best");
}

TEST_F(Verdicts, SayWhenTheHashesAgreeAgain) {
  EXPECT_EQ(
      at(json("game verify story.rply --model healing", 1), {"failingTick", "agreesAgainTick"}),
      "120 124");
  EXPECT_THAT(run("game verify story.rply --model healing").out,
              HasSubstr("agree again at tick 124"));
}

TEST_F(Verdicts, HaveTheSameTickInBlessAndVerify) {
  // The rules differ from tick 120 on, and the first new rejection comes later.
  const std::string tick =
      at(json("game verify story.rply --model healing-strict", 1), {"failingTick"});
  EXPECT_EQ(tick, "120");
  EXPECT_EQ(at(json("game bless story.rply --model healing-strict", 1), {"refused/failingTick"}),
            tick);
  EXPECT_EQ(at(json("game bless story.rply --model late-crash", 1), {"firstDivergentTick"}), "250");
}

TEST_F(Verdicts, KeepAClipThatWouldNotVerifyFromBeingWritten) {
  record("own.rply", "--model unsaved");
  const Ran ran = run("game truncate own.rply --model unsaved --from 50 -o clip.rply");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err,
              HasSubstr("the game's load is inexact: loaded at tick 49, it diverges at tick 99"));
  EXPECT_EQ(run("test -e clip.rply").status, 1);
  must(
      "game truncate own.rply --model unsaved --from 100 -o clip.rply; game verify clip.rply "
      "--model unsaved");
}

TEST_F(Verdicts, AdviseAModelOnlyWhereItWouldShowTheFields) {
  const std::string sparse = "--force --model no-save";
  record("a.rply", sparse);
  record("b.rply", sparse + " --seed 9");
  EXPECT_THAT(run("replay diff a.rply b.rply").out, HasSubstr("a --model would show the fields"));
  const Ran given = run("game diff a.rply b.rply --model no-save");
  EXPECT_THAT(given.out,
              testing::AllOf(HasSubstr("first differ at tick 0"), Not(HasSubstr("--model"))));
  for (const char* hash : {"01", "02"}) {
    folder.write(fmt::format("{}.jsonl", hash),
                 fmt::format(R"({{"replay":{{"model":"other","commandSchema":"json","ticks":1}}}}
{{"tick":0,"hash":"{}","channel":"full"}})",
                             hash));
  }
  EXPECT_THAT(run("replay diff 01.jsonl 02.jsonl").out,
              testing::AllOf(HasSubstr("first differ at tick 0"), Not(HasSubstr("--model"))));
}

TEST_F(Verdicts, SayWhatSynctestLeftOutForAGameThatStartsSlowly) {
  must("game truncate story.rply -o short.rply --to 29");
  const std::string synctest = "game synctest short.rply --check save-load --model slow-start";
  EXPECT_THAT(must(synctest), HasSubstr("Only 5 of 30 loads went into a restarted game"));
  EXPECT_EQ(at(json(synctest + " --restart-interval 1", 0), {"loads", "loadsAfterRestart"}),
            "30 30");
}

TEST_F(Verdicts, ReachTheJUnitReportEvenIfNobodyReadsTheOutput) {
  must("mkdir all; for n in $(seq 40); do cp story.rply all/$n.rply; done");
  // The reader has gone before the program starts.
  run("{ until [ -e gone ]; do sleep 0.01; done; game verify all --junit report.xml; } | { exec "
      "<&-; touch gone; }");
  EXPECT_EQ(must("xmllint --xpath 'count(//testcase)' report.xml"), "40\n");
}

}  // namespace
}  // namespace replay::test
