#include "support/vault_folder.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

/// `part.rply` is the story, with history from tick 100 until it stops at 200.
class PartialHistory : public VaultFolder {
 protected:
  PartialHistory() {
    must("game record --script story.jsonl --ticks 700 --history -o full.rply");
    // The first tick of a clip has a whole view.
    must("game truncate full.rply -o late.rply --from 100 --to 199");
    WholeReplay replay = read("full.rply");
    const WholeReplay late = read("late.rply");
    for (TickBuffer& tick : replay.ticks) tick.history.reset();
    for (const TickBuffer& tick : late.ticks)
      replay.ticks.at(tick.tick.value).history = tick.history;
    folder.write("part.rply", std::string(asText(replay.toRply())));
  }

  [[nodiscard]] WholeReplay read(const std::string& name) const {
    return WholeReplay::fromRply(asBytes(folder.read(name)));
  }
  /// How many ticks have history, and then where it starts if that is late, and where it stops.
  [[nodiscard]] std::string historyOf(const std::string& name) const {
    must("game check " + name);
    return must(
        "game inspect --json " + name +
        R"( | grep -oE '"history[A-Z][A-Za-z]*":[0-9]+' | cut -d: -f2 | paste -sd' ' | tr -d '\n')");
  }
};

TEST_F(PartialHistory, IsShownAndExplainsWhyAFailureHasNoExactField) {
  EXPECT_EQ(historyOf("part.rply"), "100 100 200");
  EXPECT_EQ(historyOf("full.rply"), "700");
  EXPECT_THAT(must("game inspect part.rply"),
              HasSubstr("100 ticks, from tick 100; it stops at tick 200"));
  must("game verify part.rply; game diff part.rply full.rply");
  EXPECT_EQ(at(json("game state part.rply --at 150 --stored", 0), {"origin"}), "file");
  EXPECT_EQ(at(json("game state part.rply --at 250 --stored", 0), {"origin"}), "seek");
  EXPECT_THAT(must("game verify part.rply --model off-by-one || true"),
              testing::AllOf(HasSubstr("history stops at tick 200"), HasSubstr("--history")));
}

TEST_F(PartialHistory, IsOfferedForAFieldWhenThereIsNoModel) {
  EXPECT_THAT(trouble("replay state part.rply --field gold"), HasSubstr("ticks 100 to 199"));
  must("replay state part.rply --field gold --from 100 --to 199");
}

TEST_F(PartialHistory, StaysAtItsTicksThroughABless) {
  EXPECT_THAT(must("game bless part.rply"), HasSubstr("unchanged"));
  must(
      "game bless part.rply --model off-by-one -o new.rply; game verify new.rply --model "
      "off-by-one");
  EXPECT_EQ(historyOf("new.rply"), "100 100 200");
  must("game bless part.rply --history -o all.rply; game bless part.rply --lean -o lean.rply");
  EXPECT_EQ(historyOf("all.rply"), "700");
  EXPECT_EQ(historyOf("lean.rply"), "0");
}

TEST_F(PartialHistory, StaysAtItsTicksThroughEditsAndCuts) {
  must("game edit part.rply --shift 1 --from 150 -o edited.rply; game verify edited.rply");
  EXPECT_EQ(historyOf("edited.rply"), "100 100 200");
  must("game truncate part.rply --from 150 -o clip.rply; game verify clip.rply");
  EXPECT_EQ(historyOf("clip.rply"), "50 200");
  must("game record --resume part.rply --ticks 10 --ai 0 -o more.rply; game verify more.rply");
  EXPECT_EQ(historyOf("more.rply"), "100 100 200");
}

TEST_F(PartialHistory, GivesWayInAMergeToTheSideThatFilledItIn) {
  must(
      "cp part.rply ours.rply; game bless ours.rply --model off-by-one; "
      "game merge-driver part.rply ours.rply full.rply");
  EXPECT_EQ(historyOf("ours.rply"), "700");
}

TEST_F(PartialHistory, CannotBeBothAskedForAndRefused) {
  EXPECT_THAT(must("game record -o new.rply --history --no-history 2>&1 || true"),
              HasSubstr("not both"));
}

}  // namespace
}  // namespace replay::test
