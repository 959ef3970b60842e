// What is needed for `ok`, beyond there being no difference.

#include "planted_folder.h"

namespace replay::test {
namespace {

class Evidence : public PlantedFolder {
 protected:
  Evidence() { must("game record -o game.rply --ticks 100 --ai 1 --keyframe-interval 20"); }
};

TEST_F(Evidence, AHashOfFewBitsFailsAtTheTrueTick) {
  for (const char* model : {"", plugin, protocol}) {
    must(fmt::format("HASH_BITS=32 game record -o crc.rply --force --ticks 99 --ai 0{}", model));
    EXPECT_EQ(
        verdictOf(fmt::format("HASH_BITS=32 PLANT='state 50 60' game verify crc.rply{}", model)),
        "diverged 50");
  }
}

TEST_F(Evidence, AnOlderFileWhoseHashesAreAllAlikeIsUncheckedUntilItIsBlessed) {
  alter("game.rply", R"(1s/"mixedHashes":true,//; s/"hash":"[0-9a-f]{8}"\}/"hash":"00000000"}/)",
        "old.rply");
  EXPECT_THAT(exits(2, "game verify old.rply"), AllOf(HasSubstr("unchecked"), HasSubstr("alike")));
  must("game bless old.rply; game verify old.rply");
  EXPECT_EQ(verdictOf("PLANT='state 7 7' game verify old.rply"), "diverged 7");
}

TEST_F(Evidence, AHashThatNeverChangesChecksNothing) {
  const std::string before = folder.read("game.rply");
  EXPECT_THAT(exits(1, "PLANT=stub game bless game.rply"), HasSubstr("no longer changes"));
  EXPECT_EQ(folder.read("game.rply"), before);
  for (const char* ticks : {"10", "700"}) {
    must(fmt::format("PLANT=stub game record -o stub.rply --force --ai 0 --ticks {}", ticks));
    EXPECT_THAT(exits(2, "PLANT=stub game verify stub.rply"), HasSubstr("never changes"));
  }
  EXPECT_EQ(verdictOf("PLANT=stub game verify stub.rply --against planted"), "unchecked");
  must("export PLANT=blind-stub; game record -o blind.rply --ai 0 --ticks 10");
  EXPECT_EQ(verdictOf("PLANT=blind-stub game verify blind.rply"), "unchecked");
}

TEST_F(Evidence, AGameThatStandsStillPasses) {
  must("export PLANT=lazy; game record -o still.rply --ticks 400 --seed 3; game verify still.rply");
}

TEST_F(Evidence, EveryKeyframeIsComparedHoweverLargeAndMany) {
  must("game record -o long.rply --ticks 3000 --keyframe-interval 1");
  EXPECT_EQ(verdictOf("PLANT='view 2500 2500' game verify long.rply"), "diverged 2500");
  EXPECT_EQ(jsonAt(must("game verify long.rply --json"), "keyframesChecked"), "3000");
}

TEST_F(Evidence, KeyframesThatTheGameCannotShowAreNotOk) {
  EXPECT_THAT(exits(2, "PLANT=no-state game verify game.rply"), HasSubstr("5 states"));
}

TEST_F(Evidence, EveryKeyframeAlsoLoadsEachSave) {
  must("game verify game.rply --every-keyframe; PLANT=load game verify game.rply");
  EXPECT_THAT(exits(1, "PLANT=load game verify game.rply --every-keyframe"),
              AllOf(HasSubstr("tick 19"), HasSubstr("total")));
}

TEST_F(Evidence, TicksAfterTheLastHashAreUncheckedUntilTheyAreBlessed) {
  alter("game.rply", R"(/"tick":[0-9]{2},"(hash|keyframe).:/d)", "part.rply");
  EXPECT_THAT(exits(2, "game verify part.rply"), HasSubstr("no hash follows tick 9"));
  EXPECT_EQ(verdictOf("game verify part.rply --split"), "unchecked");
  must("game bless part.rply");
  EXPECT_EQ(verdictOf("PLANT='state 50 50' game verify part.rply"), "diverged 50");
}

TEST_F(Evidence, ALeanReplayThatHasLostAHashIsUnchecked) {
  must("game bless game.rply --lean");
  alter("game.rply", R"(/"tick":32,"hash"/d)", "gap.rply");
  EXPECT_THAT(exits(2, "game verify gap.rply"), HasSubstr("the hash of tick 64"));
  must("game bless gap.rply; game verify gap.rply");
}

TEST_F(Evidence, ALeanReplayIsComparedWithAFullOneAtEveryTick) {
  must("PLANT='state 40 41' game record -o odd.rply --ticks 100 --ai 1 --keyframe-interval 20");
  must("game bless game.rply --lean -o lean.rply; game diff lean.rply game.rply");
  EXPECT_EQ(jsonAt(run("replay diff lean.rply odd.rply --json").out, "firstStateTick"), "64");
}

TEST_F(Evidence, BlessDropsAChannelThatWentAndKeepsOneThatIsNotTheGames) {
  alter("game.rply", R"(/"tick":9,"marker"/i {"tick":9,"hash":"aa","channel":"server"})", "a.rply");
  must("PLANT='gain 0 99' game verify a.rply");
  const std::string gone = "export PLANT='no-channel 0 99'; ";
  EXPECT_THAT(exits(1, gone + "game verify a.rply"), HasSubstr("no longer gives it"));
  must(gone + "game bless a.rply; game verify a.rply");
  EXPECT_THAT(must("game convert a.rply --format jsonl -o -"),
              AllOf(HasSubstr("server"), Not(HasSubstr("physics"))));
}

TEST_F(Evidence, InAnOlderFileAMissingChannelFailsBesideANewOne) {
  alter("game.rply",
        R"(1s/"mixedHashes":true,//; /"hash":"[0-9a-f]{8}"\}/d; /"channel"/s/,"byModel":true//)",
        "old.rply");
  must("game verify old.rply; PLANT='no-channel 0 99' game verify old.rply");
  EXPECT_EQ(verdictOf("PLANT='renamed-channel 0 99' game verify old.rply"), "diverged 0");
  EXPECT_EQ(verdictOf("PLANT='no-channel 5 5' game verify old.rply"), "diverged 5");
  must("export PLANT='renamed-channel 0 99'; game bless old.rply; game verify old.rply");
}

TEST_F(Evidence, AQuarantineDoesNotHideAFailureAfterTheOneThatItExcuses) {
  must("PLANT='state 50 50' game record -o odd.rply --ticks 700");
  const std::string suite =
      "replays = 'odd.rply'\n[[quarantine]]\nreplays = 'odd.rply'\nreason = 'x'\n";
  folder.write("replay.toml", suite);
  must("game verify");
  EXPECT_THAT(exits(1, "PLANT='crash 650 650' game verify"),
              AllOf(HasSubstr("crashed at tick 650"), HasSubstr("diverged at tick 50")));
  folder.write("replay.toml", suite + "[[expect]]\nstate = 'total == 0'\n");
  EXPECT_THAT(exits(1, "game verify"), HasSubstr("failed at tick 699"));
}

TEST_F(Evidence, DiffAndStateSeeWhatOnlyTheHistoryHolds) {
  const std::string record = "game record --ticks 100 --history -o ";
  must(record + "a.rply; PLANT='view 50 54' " + record + "b.rply");
  EXPECT_THAT(exits(1, "game diff a.rply b.rply"), AllOf(HasSubstr("tick 50"), HasSubstr("fuel")));
  exits(1, "game state b.rply --at 52");
}

TEST_F(Evidence, AMarkerThatDiffersAloneBlamesNoField) {
  EXPECT_THAT(exits(1, "PLANT='marker 50 50' game verify game.rply"),
              AllOf(HasSubstr("now marks \"defeat\""), Not(HasSubstr("Suspects")),
                    Not(HasSubstr("agree again"))));
}

TEST_F(Evidence, SplittingDoesNotPassOverASaveThatDiffers) {
  folder.write("game.py", R"(import json, os, sys
def answer(**members): print(json.dumps(members), flush=True)
for request in map(json.loads, sys.stdin):
    op = request["op"]
    if op in ("start", "load"):
        shown, hidden = request.get("save", [0, 0])
        answer(hash="%x" % shown)
    elif op == "step":
        for tick, _ in enumerate(request["steps"], request["firstTick"]):
            hidden += tick == 50 and "BUG" in os.environ
            shown += 1 + (hidden if tick == 350 else 0)
            answer(tick=tick, hash="%x" % shown)
    elif op == "hello": answer(protocol=1, name="hidden")
    else: answer(**{"save": {"save": [shown, hidden]}, "view": {"view": shown}}.get(op, {}))
)");
  const std::string model = " --model 'exec:python3 game.py'";
  must("game record -o a.rply --ticks 700 --ai 0" + model + "; game verify a.rply --split" + model);
  EXPECT_EQ(verdictOf("BUG=1 game verify a.rply --split" + model), "diverged 350");
}

TEST_F(Evidence, BlessAcceptsAnotherTickRateOrMarker) {
  for (const std::string plant : {"rate", "marker 50 50"}) {
    const std::string changed = "export PLANT='" + plant + "'; ";
    exits(1, changed + "game verify game.rply");
    exits(1, changed + "game migrate game.rply");
    must(changed + "game bless game.rply --force -o new.rply; game verify new.rply");
  }
}

}  // namespace
}  // namespace replay::test
