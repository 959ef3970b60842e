// What each subcommand does with discarded plays and predicted ticks.

#include "support/vault_folder.h"

namespace replay::test {
namespace {

/// `peer.rply` is the story with two rollbacks, and is only predicted from tick 694 on.
class RollbackFile : public VaultFolder {
 protected:
  RollbackFile() {
    folder.write(
        "first.txt",
        R"({"tick":120,"rollbacks":[{"play":120,"commands":[)"
        R"({"source":"Ottilie","command":{"fire":{"unit":1}}}]},{"play":121,"commands":[)"
        R"({"source":"p1","command":{"note":{"text":"ask Ottilie"}}}]},{"play":122},{"load":120}]})"
        "\n");
    folder.write("second.txt", R"({"tick":140,"rollbacks":[{"play":140},{"load":140}]})"
                               "\n");
    folder.write("third.txt", "{\"tick\":694,\"predicted\":true}\n");
    must(R"(game convert story.rply --format jsonl -o - | sed -e '/"tick":120,"hash"/r first.txt' )"
         R"(-e '/"tick":140,"hash"/r second.txt' -e '/"tick":694,"hash"/r third.txt' > peer.jsonl;)"
         "game convert peer.jsonl -o peer.rply");
  }

  std::string countsOf(const std::string& file) const {
    return at(json("game inspect " + file, 0),
              {"rollbacks", "discardedPlays", "deepestRollback", "predictedFrom"});
  }
  std::string textOf(const std::string& file) const {
    return must("game check " + file + " >&2; game convert --format jsonl -o - " + file);
  }
};

TEST_F(RollbackFile, InspectCountsThem) {
  EXPECT_EQ(countsOf("peer.rply"), "2 4 3 694");
  EXPECT_EQ(countsOf("peer.rply --from 130 --to 200"), "1 1 1 694");
  EXPECT_THAT(must("game inspect peer.rply"),
              testing::AllOf(HasSubstr("2, with 4 discarded plays; the deepest goes back 3 ticks"),
                             HasSubstr("from tick 694 on")));
  EXPECT_THAT(json("game inspect story.rply", 0), Not(HasSubstr("ollback")));
}

TEST_F(RollbackFile, PredictedCommandsNeverLeaveWithoutAWord) {
  for (const char* command :
       {"convert peer.rply -o one.csv", "convert peer.rply story.rply -o both.csv",
        "inspect peer.rply --commands", "record --script peer.rply -o again.rply",
        "convert peer.rply --follow -o final.rply"}) {
    const Ran ran = run(std::string("game ") + command);
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.err, HasSubstr("only predicted")) << command;
  }
  EXPECT_EQ(at(json("game inspect final.rply", 0), {"ticks"}), "694");
  EXPECT_THAT(must("game recover peer.rply -o saved.rply"), HasSubstr("from tick 694 on"));
}

TEST_F(RollbackFile, DiffDoesNotPassFinalTicksThatOnlyAPredictedOnesHashCovers) {
  must("game diff peer.rply peer.rply; game diff peer.rply peer.rply story.rply");
  must(R"(sed '/"tick":69[0-3],"h[ai]s/d' peer.jsonl > sparse.jsonl)");
  for (const char* others : {"sparse.jsonl", "peer.rply story.rply"}) {
    const Ran ran = run(std::string("game diff sparse.jsonl ") + others);
    EXPECT_EQ(ran.status, 3) << ran.out;
    EXPECT_THAT(ran.err, HasSubstr("no state was compared from tick 690 on"));
  }
}

TEST_F(RollbackFile, AMatchDoesNotAgreeBeyondTheTickWhereAPeersHashesStop) {
  must(R"(game convert story.rply --format jsonl -o - |)"
       R"(sed '/"tick":69[0-9],"\(h[ai]s\|keyframe\)/d' > stops.jsonl)");
  const Ran ran = run("game diff stops.jsonl story.rply peer.rply");
  EXPECT_EQ(ran.status, 3) << ran.out;
  EXPECT_THAT(ran.err, HasSubstr("stops.jsonl: no state was compared from tick 690 on"));
}

TEST_F(RollbackFile, ADepthPastTheLimitIsRefused) {
  for (const char* command : {"synctest", "blame --mispredict"}) {
    EXPECT_THAT(trouble(fmt::format("game {} story.rply --rollback 4097", command)),
                HasSubstr("4096"));
  }
}

TEST_F(RollbackFile, AClipAndABlessKeepThem) {
  must("game truncate peer.rply --from 140 -o clip.rply; game verify clip.rply");
  EXPECT_EQ(countsOf("clip.rply"), "1 1 1 694");
  must("game bless peer.rply --history -o blessed.rply");
  EXPECT_EQ(countsOf("blessed.rply"), "2 4 3 694");
}

TEST_F(RollbackFile, AShiftMovesThemAndKeepsThePredictedTicksLast) {
  must("game edit peer.rply --shift -25 --from 150 -o early.rply");
  EXPECT_EQ(countsOf("early.rply"), "2 4 3 669");
  EXPECT_THAT(textOf("early.rply"), HasSubstr(R"({"tick":125,"rollbacks":[{"play":125},)"));
  must("game edit peer.rply --shift -30 --from 150 --drop-kind move -o joined.rply");
  EXPECT_THAT(textOf("joined.rply"), HasSubstr(R"({"load":120},{"play":120},{"load":120}]})"));
  must("game edit peer.rply --shift 3 --from 695 -o late.rply");
  EXPECT_THAT(textOf("late.rply"), HasSubstr(R"({"tick":696,"predicted":true})"));
}

TEST_F(RollbackFile, DroppedCommandsLeaveTheDiscardedPlaysToo) {
  for (const auto& [selection, gone, kept] :
       {std::tuple{"--drop-source Ottilie", R"("source":"Ottilie")", "ask"},
        {"--drop-kind note", "ask", R"("source":"Ottilie")"},
        {"--drop-where 'tick == 121'", "ask", R"("source":"Ottilie")"}}) {
    must(
        fmt::format("game edit peer.rply {} -o out.rply --force; game verify out.rply", selection));
    EXPECT_THAT(textOf("out.rply"), testing::AllOf(Not(HasSubstr(gone)), HasSubstr(kept)));
    EXPECT_EQ(countsOf("out.rply"), "2 4 3 694");
  }
}

TEST_F(RollbackFile, AppendingSaysThatPredictedTicksHaveBecomeFinal) {
  must("game edit story.rply --append peer.rply -o after.rply");
  EXPECT_EQ(countsOf("after.rply"), "2 4 3 1394");
  const Ran ran = run("game edit peer.rply --append peer.rply -o twice.rply");
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("only predicted"));
  must("game check twice.rply");
  EXPECT_EQ(countsOf("twice.rply"), "4 8 3 1394");
}

TEST_F(RollbackFile, AnonymizingSearchesTheDiscardedPlays) {
  const Ran ran = run("game edit peer.rply --anonymize -o public.rply");
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("note.text"));
  EXPECT_THAT(textOf("public.rply"), Not(HasSubstr("Ottilie")));
  must(
      "game edit peer.rply --anonymize --blank commands --keep markers --keep rejections -o "
      "blank.rply; game verify blank.rply");
  EXPECT_THAT(textOf("blank.rply"), Not(HasSubstr("ask")));
  EXPECT_EQ(countsOf("blank.rply"), "2 4 3 694");
}

TEST_F(RollbackFile, MigratingConvertsTheDiscardedCommands) {
  folder.write("map.json",
               R"({"commands": {"fire": "dismiss", "fire.unit": "guard", "cut.wire.black": "dark"},
                   "state": {"gold": "coins"}})");
  const std::string migrate = "game migrate peer.rply --model next --map map.json -o new.rply";
  EXPECT_THAT(trouble(migrate), HasSubstr("tick 120: a discarded play: note was removed"));
  const Ran ran = run(migrate + " --allow-loss");
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.out + ran.err, HasSubstr("in discarded plays"));
  EXPECT_THAT(textOf("new.rply"), HasSubstr(R"("Ottilie","command":{"dismiss":{"guard":1}})"));
  EXPECT_EQ(countsOf("new.rply"), "2 4 3 694");
}

TEST_F(RollbackFile, ResumingGoesOnFromTheLastFinalTick) {
  const Ran ran = run("game record --resume peer.rply --ticks 20 --ai 0 -o on.rply");
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("from tick 694 on"));
  EXPECT_THAT(must("game verify on.rply"), HasSubstr("ok, 714 ticks"));
  EXPECT_THAT(textOf("on.rply"), testing::AllOf(HasSubstr("Ottilie"), Not(HasSubstr("predicted"))));
  EXPECT_THAT(trouble("game record --resume peer.rply --from 696 --ai 0 -o late.rply"),
              HasSubstr("only predicted"));
  must("game record --resume peer.rply --from 694 --ticks 5 --ai 0 -o asked.rply");
}

TEST_F(RollbackFile, TheMergeDriverTakesTheSideThatAddedThem) {
  must("cp story.rply ours.rply; game merge-driver story.rply ours.rply peer.rply");
  EXPECT_EQ(countsOf("ours.rply"), "2 4 3 694");
  must("game edit peer.rply --drop-kind note -o other.rply");
  const Ran ran = run("game merge-driver story.rply other.rply peer.rply");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("rollbacks"));
}

}  // namespace
}  // namespace replay::test
