// History, suspects, channels, and games that cannot load.

#include "support/vault_folder.h"

namespace replay::test {
namespace {

constexpr const char* goldAt250 = R"(250 [{"path":"gold","a":9640,"b":9639}])";

class ExactFields : public VaultFolder {
 protected:
  void record(const std::string& name, const std::string& options) const {
    must(fmt::format("game record -o {} --script story.jsonl --ticks 700 {}", name, options));
  }
  std::string fieldsOf(const std::string& command) const {
    return at(json(command, 1), {"fieldsTick", "fields"});
  }
};

TEST_F(ExactFields, ComeFromHistoryByEveryRoute) {
  record("history.rply", "--history");
  must(
      "game bless story.rply --history; cmp story.rply history.rply; game check history.rply; "
      "game convert history.rply -o history.jsonl; game convert history.jsonl -o back.rply; cmp "
      "back.rply history.rply; "
      "game truncate history.rply --from 230 -o clip.rply; replay truncate history.rply --to 260 "
      "-o start.rply");
  for (const char* call :
       {"history.rply", "history.jsonl", "clip.rply", "start.rply", "history.rply --split"}) {
    for (const char* model : {"off-by-one", "'exec:faulty-game host --model off-by-one'"}) {
      EXPECT_EQ(fieldsOf(fmt::format("game verify {} --model {}", call, model)), goldAt250)
          << call << model;
    }
  }
  EXPECT_THAT(must("game bless history.rply"), HasSubstr("unchanged"));
  must("game bless history.rply --model off-by-one");
  EXPECT_EQ(at(json("replay state history.rply --at 250", 0), {"state/gold"}), "9639");
}

TEST_F(ExactFields, ComeFromTwoPlayersFilesWithNoGame) {
  record("a.rply", "--history");
  record("b.rply", "--history --model off-by-one");
  EXPECT_EQ(fieldsOf("replay diff a.rply b.rply"), goldAt250);
  EXPECT_THAT(must("replay report a.rply b.rply -o page.html"), HasSubstr("tick 250"));
}

TEST_F(ExactFields, ComeFromATickBetweenTwoHashes) {
  record("a.rply", "--history --hash-interval 40");
  record("b.rply", "--history --hash-interval 40 --model off-by-one");
  EXPECT_EQ(fieldsOf("replay diff a.rply b.rply"), goldAt250);
  for (const char* model : {"off-by-one", "'exec:faulty-game host --model off-by-one'"}) {
    EXPECT_EQ(fieldsOf(fmt::format("game verify a.rply --model {}", model)), goldAt250);
  }
}

TEST_F(ExactFields, OfAChannelAloneAreNamedAndNotSaidToHeal) {
  record("a.rply", "--model parts");
  must(
      R"(game convert a.rply -o - --format jsonl | sed -E 's/("tick":[1-9][0-9]+,"hash":")(.*"staff")/\1ff\2/' > b.jsonl)");
  const std::string result = json("game verify b.jsonl --model parts", 1);
  EXPECT_EQ(at(result, {"failingTick", "channels"}), R"(10 ["staff"])");
  EXPECT_THAT(run("game verify b.jsonl --model parts").out, Not(HasSubstr("agree again")));
  record("c.rply", "--model parts-off-by-one");
  EXPECT_EQ(at(json("replay diff a.rply c.rply", 1), {"channels"}), R"(["treasury"])");
}

TEST_F(ExactFields, ComeFromTwoBuildsInDiffAndReport) {
  record("b.rply", "--model off-by-one");
  EXPECT_THAT(run("game diff story.rply b.rply").err, HasSubstr("--against"));
  for (const char* builds : {"--model off-by-one --against vault", "--against off-by-one"}) {
    EXPECT_EQ(fieldsOf(fmt::format("game diff story.rply b.rply {}", builds)), goldAt250);
  }
  for (const char* files : {"story.rply", "story.rply b.rply"}) {
    EXPECT_THAT(must(fmt::format("game report {} -o - --model off-by-one --against vault", files)),
                HasSubstr(R"("title":"Fields that differ","tick":250,"total":1,)"));
  }
}

TEST_F(ExactFields, SurviveACutWithNoModelAndARecovery) {
  record("history.rply", "--history");
  must("replay truncate history.rply --from 350 -o clip.rply");
  std::string file = folder.read("history.rply");
  file[file.find("\xb1\x0c\x4b\xe5\x03") + 30] ^= 1;
  folder.write("damaged.rply", file);
  EXPECT_EQ(run("replay recover damaged.rply -o saved.rply").status, 3);
  const std::string expected = at(json("game state story.rply --at 300", 0), {"state"});
  for (const char* name : {"history.rply", "clip.rply", "saved.from-300.rply"}) {
    EXPECT_EQ(at(json(fmt::format("replay state {} --at 300", name), 0), {"state"}), expected)
        << name;
  }
}

TEST_F(ExactFields, OfOneFieldOverTimeAreTheSameFromHistoryAndFromAModel) {
  record("history.rply", "--history");
  for (const std::string call : {"replay state history.rply", "game state story.rply"}) {
    EXPECT_EQ(must(call + " --field gold --from 190 --to 260"),
              "tick 190: 9805\ntick 199: 9650\ntick 250: 9640\n");
    EXPECT_EQ(must(call + " --field 'guards[id=2].wage'"),
              "tick 0: not there\ntick 20: 30\ntick 250: not there\n");
    EXPECT_EQ(at(json(call + " --field 'guards[0].x' --at 120", 0), {"tick", "value"}), "120 -2");
    EXPECT_THAT(trouble(call + " --field glod"), HasSubstr("no field glod"));
  }
  EXPECT_THAT(trouble("replay state story.rply --field gold"), HasSubstr("has no history"));
}

TEST_F(ExactFields, AreNotTakenFromHistoryThatContradictsTheKeyframes) {
  record("history.rply", "--history");
  must(
      R"(game convert history.rply -o - --format jsonl | sed -E 's/("tick":250,"history":")[^"]*/\1/' > edited.jsonl)");
  const Ran ran = run("replay check edited.jsonl");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("history"));
}

TEST_F(ExactFields, AreReplacedBySuspectsWhereThereIsNoHistory) {
  for (const std::string model : {"off-by-one", "'exec:faulty-game host --model off-by-one'"}) {
    const std::string result = json("game verify story.rply --model " + model, 1);
    EXPECT_EQ(at(result, {"fieldsTick", "suspects/0"}),
              R"(299 {"path":"gold","before":9650,"after":9639})");
  }
  EXPECT_THAT(run("game verify story.rply --model off-by-one").out,
              HasSubstr("Suspects, only a guess"));
  // By the keyframe this difference has healed, and only the suspects have it.
  const std::string healed = json("game verify story.rply --model healing", 1);
  EXPECT_EQ(at(healed, {"fields"}), "[]");
  EXPECT_THAT(at(healed, {"suspects"}), HasSubstr(R"("path":"gold")"));
}

TEST_F(ExactFields, NameTheGamesOwnChannelThatDiffers) {
  record("parts.rply", "--model parts");
  EXPECT_THAT(json("game verify parts.rply --model parts", 0), Not(HasSubstr("uncheckedChannels")));
  for (const char* model :
       {"parts-off-by-one", "'exec:faulty-game host --model parts-off-by-one'"}) {
    EXPECT_EQ(at(json(fmt::format("game verify parts.rply --model {}", model), 1),
                 {"failingTick", "channels"}),
              R"(250 ["treasury"])");
  }
  EXPECT_EQ(
      at(json("game verify story.rply --model parts-off-by-one --against parts", 1), {"channels"}),
      R"(["treasury"])");
  record("new.rply", "--model parts-off-by-one");
  must("game bless parts.rply --model parts-off-by-one; cmp parts.rply new.rply");
  must(
      R"(game convert new.rply -o - --format jsonl | sed -E 's/("tick":9,"hash":")..(.*"staff")/\1ff\2/' > edited.jsonl)");
  EXPECT_EQ(
      at(json("game verify edited.jsonl --model parts-off-by-one", 1), {"failingTick", "channels"}),
      R"(9 ["staff"])");
}

TEST_F(ExactFields, AreGivenForAGameThatCannotLoad) {
  for (const std::string model :
       {"view-only", "inexact", "'exec:faulty-game host --model inexact'"}) {
    SCOPED_TRACE(model);
    record("own.rply", "--force --model " + model);
    const std::string options = " own.rply --model " + model;
    EXPECT_EQ(at(json("game verify --split" + options, 0), {"keyframesChecked"}), "3");
    EXPECT_EQ(at(json("game state --at 650" + options, 0), {"state/age"}), "651");
    EXPECT_EQ(at(json("game synctest" + options, 0), {"skipped"}),
              R"(["save-load","rollback","mispredict"])");
    EXPECT_EQ(at(json("replay state own.rply --at 299", 0), {"state/age"}), "300");
    must("game convert own.rply -o - --format jsonl | game convert - -o - | cmp - own.rply");
    EXPECT_THAT(trouble("game record -o flight.rply --keep-last 50 --model " + model),
                HasSubstr("save and load exactly"));
  }
  record("own.rply", "--force --model view-only");
  EXPECT_EQ(at(json("game verify own.rply --model off-by-one", 1), {"fieldsTick", "fields/0/path"}),
            "299 gold");
}

TEST_F(ExactFields, AreFoundInThePythonExample) {
  must(
      fmt::format("cp '{}' old.py; sed 's/points += result\\[cell\\]/points += result[cell] + 1/' "
                  "old.py > new.py",
                  sourcePath("tools/examples/python/tiles.py")));
  for (int seed = 1; seed <= 3; ++seed) {
    must(fmt::format(
        "replay record -o tiles.rply --force --ticks 60 --seed {} --model 'exec:python3 old.py'",
        seed));
    const std::string verify = "replay verify tiles.rply --model 'exec:python3 new.py'";
    const std::string bySuspects = json(verify, 1);
    EXPECT_EQ(at(bySuspects, {"suspects/0/path"}), "score");
    must("replay bless tiles.rply --history --model 'exec:python3 old.py'");
    EXPECT_EQ(fieldsOf(verify), fieldsOf(verify + " --against 'exec:python3 old.py'"));
    EXPECT_EQ(at(json(verify, 1), {"fieldsTick", "fieldCount"}),
              at(bySuspects, {"firstDivergentTick"}) + " 1");
  }
}

TEST_F(ExactFields, AreFoundInALargeState) {
  folder.write("size.json", R"({"kilobytes":400})");
  const std::string record =
      "game record --model large --config size.json --ai 0 --ticks 200 --keyframe-interval 20 ";
  must(record + "-o a.rply --history; " + record +
       "-o again.rply --history; cmp a.rply again.rply; game verify a.rply --every-keyframe "
       "--split");
  folder.write("flip.jsonl", R"({"tick":150,"source":"p1","command":"AA=="})");
  must(record + "-o b.rply --history --script flip.jsonl");
  EXPECT_EQ(at(json("replay diff a.rply b.rply", 1), {"fieldsTick"}), "150");
  must("game truncate a.rply --from 130 -o clip.rply; game verify clip.rply");
}

TEST_F(ExactFields, OfAFlightRecordingOutliveAKill) {
  const Ran ran = run(
      R"sh(faulty-game record -o flight.rply --keep-last 0:02 --ticks 100000000 --history & pid=$!
      until [ "$(replay inspect flight.rply --json 2>/dev/null | grep -o '"firstTick":[0-9]*' | wc -c)" -gt 16 ]; do kill -0 $pid || exit; done
      kill -9 $pid; wait $pid; game verify flight.rply --json)sh");
  ASSERT_EQ(ran.status, 3) << ran.out << ran.err;
  EXPECT_THAT(std::stoi(at(ran.out, {"ticks"})),
              testing::AllOf(testing::Ge(120), testing::Le(240)));
  EXPECT_GE(std::stoi(at(ran.out, {"hashesChecked"})), 119);
}

}  // namespace
}  // namespace replay::test
