// The lean form, and worn replays.

#include "farm_suite.h"

namespace replay::test {
namespace {

using Upkeep = FarmSuite;

TEST_F(Upkeep, ALeanReplaySaysTheRangeThatItKnows) {
  folder.write("replay.toml", top + std::string("lean = true"));
  EXPECT_THAT(exits(0, "replay bless"), HasSubstr("stored in another form"));
  EXPECT_THAT(exits(0, "replay bless"), HasSubstr("0 blessed, 2 unchanged"));
  const std::string summary = must("replay inspect replays/harvest.rply --json");
  EXPECT_EQ(jsonAt(summary, "keyframes"), "0");
  EXPECT_EQ(jsonAt(harvestJson(0), "hashesChecked"), "8");
  setRule("WOOL_PER_SHEEP", 9);
  EXPECT_THAT(exits(1, "replay verify"), HasSubstr("one of ticks 33 to 64. --against git:REV"));
  EXPECT_EQ(jsonAt(harvestJson(1, "--against git:HEAD"), "firstDivergentTick"), "50");
}

TEST_F(Upkeep, TheFullFormComesBackWhole) {
  must("cp replays/harvest.rply before.rply; replay bless --lean; replay bless --full");
  must("cmp replays/harvest.rply before.rply");
}

TEST_F(Upkeep, WearIsShownAgainstTheRecordingAndMendedFromTheRecipe) {
  must("replay record -o replays/ai.rply --ticks 100 --model 'exec:python3 farm.py'");
  for (const int most : {45, 40}) {
    setRule("MOST_SHEEP", most);
    must("replay bless --accept-rejections");
  }
  for (const std::string more : {"", " --split"}) {
    EXPECT_THAT(exits(0, "replay verify" + more),
                AllOf(HasSubstr("20% of the commands rejected, 0% when recorded"),
                      HasSubstr("replay rerecord")));
  }
  const std::string before = checksums();
  exits(0, "replay rerecord --dry-run");
  EXPECT_EQ(checksums(), before);
  EXPECT_THAT(exits(0, "replay rerecord"), AllOf(HasSubstr("40 commands, 0% rejected; it had 50"),
                                                 HasSubstr("idle.rply: left alone")));
  EXPECT_THAT(exits(0, "replay verify"), Not(HasSubstr("rejected")));
  EXPECT_THAT(exits(2, "replay rerecord replays/idle.rply"), HasSubstr("no recipe"));
}

TEST_F(Upkeep, ARecipeGivesTheSameBytesAndSparesEdits) {
  must(R"(rm replay.toml
    replay record -o a.rply --seed 3 --ticks 90 --ai 2 --ai-style restless --ai-style aggressive \
      --ai-for p3 --workers 9 --hash-bits 16 --keyframe-interval 40 --history --meta k=v
    cp a.rply b.rply; replay rerecord b.rply; cmp a.rply b.rply
    replay convert a.rply -o a.jsonl; replay rerecord a.jsonl; replay diff a.jsonl a.rply
    sed -i '/^{"tick":9,"source"/d' a.jsonl)");
  EXPECT_THAT(exits(2, "replay rerecord a.jsonl"), HasSubstr("commands were changed"));
  exits(0, "replay rerecord a.jsonl --force && replay diff a.jsonl a.rply");
  exits(2, "replay truncate a.rply -o clip.rply --from 50 && replay rerecord clip.rply --force");
}

}  // namespace
}  // namespace replay::test
