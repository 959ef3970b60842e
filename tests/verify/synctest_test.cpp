#include "support/vault_folder.h"

namespace replay::test {
namespace {

struct Fault {
  std::string model;
  std::string found;  ///< The check, the tick and the field.
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.model; }

class SyncFault : public VaultFolder, public testing::WithParamInterface<Fault> {};

TEST_P(SyncFault, IsCaughtByItsCheckAtItsTick) {
#ifdef __SANITIZE_ADDRESS__
  if (GetParam().model == "address-order") {
    GTEST_SKIP() << "The sanitizer's addresses always rise, so their order is no fault.";
  }
#endif
  const std::string result = json("game synctest story.rply --model " + GetParam().model, 1);
  EXPECT_EQ(at(result, {"check", "failingTick", "fields/0/path"}), GetParam().found);
}

INSTANTIATE_TEST_SUITE_P(
    Vault, SyncFault,
    testing::Values(Fault{"unsaved", "save-load 99 gold"}, Fault{"address-order", "twice 99 luck"},
                    Fault{"clock", "twice 150 luck"}, Fault{"coarse-clock", "twice 150 luck"},
                    Fault{"salted", "fresh 150 luck"}, Fault{"stale-cache", "rollback 299 gold"}));

using Synctest = VaultFolder;

TEST_F(Synctest, CatchesStateThatOutlivesAGameInAnotherProcessToo) {
  must("game truncate story.rply -o short.rply --to 50");
  const std::string result =
      json("game synctest short.rply --model 'exec:faulty-game host --model leftover'", 1);
  EXPECT_EQ(at(result, {"check", "failingTick", "fields/0/path"}), "twice 0 bonus");
}

TEST_F(Synctest, CatchesAClockInAReplayThatComesAfterOthers) {
  must("for name in a b c; do game truncate story.rply -o $name.rply --to 50; done");
  const Ran ran =
      run("game synctest a.rply b.rply c.rply story.rply -j 1 --model coarse-clock --json");
  EXPECT_EQ(at(ran.lines().at(2), {"verdict"}), "ok");
  EXPECT_EQ(at(ran.lines().at(3), {"check", "failingTick"}), "twice 150");
}

TEST_F(Synctest, RaisesNoAlarmForSoundModels) {
  must(
      "replay record -o colony.rply --ticks 400 --ai 2; replay truncate colony.rply -o clip.rply "
      "--from 250");
  EXPECT_THAT(must("replay synctest colony.rply clip.rply"),
              HasSubstr("clip.rply: ok, 150 ticks: twice, fresh, save-load, rollback, mispredict"));
  EXPECT_EQ(at(json("game synctest story.rply --model single", 0), {"verdict", "skipped"}),
            "ok []");
}

TEST_F(Synctest, DoesNotBlameAGameForHowAnotherProcessNumbersTheSources) {
  folder.write("second.jsonl", R"({"replay":{"model":"vault","ticks":9,"sources":["p1","p2"]}}
{"tick":3,"source":"p2","command":{"note":{}}})");
  EXPECT_EQ(run("game verify second.jsonl --model source-ids --against 'exec:faulty-game host "
                "--model source-ids'")
                .status,
            1);
  must("game synctest second.jsonl --model source-ids");
}

TEST_F(Synctest, SaysThatAReplayIsCutOff) {
  run("game record -o cut.rply --script story.jsonl --model crash");
  EXPECT_EQ(at(json("game synctest cut.rply", 3), {"verdict", "complete"}), "ok false");
}

TEST_F(Synctest, SaysWhatItCouldNotCheck) {
  EXPECT_EQ(at(json("game synctest story.rply --model no-save", 0), {"skipped"}),
            R"(["save-load","rollback","mispredict"])");
  EXPECT_THAT(trouble("game synctest story.rply --model no-save --check rollback"),
              HasSubstr("cannot save and load"));
  EXPECT_EQ(
      at(json("game synctest story.rply --model crash", 1), {"verdict", "check", "failingTick"}),
      "crashed null 450");
}

}  // namespace
}  // namespace replay::test
