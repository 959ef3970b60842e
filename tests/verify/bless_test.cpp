#include "support/vault_folder.h"

namespace replay::test {
namespace {

class Bless : public VaultFolder {
 protected:
  /// Why the story is refused, which must leave the folder as it was.
  std::string refusal(const std::string& options) const {
    const std::string before = folder.read("story.rply");
    const std::vector<std::string> files = folder.files();
    const std::string result = json("game bless story.rply " + options, 1);
    EXPECT_EQ(folder.read("story.rply"), before);
    EXPECT_EQ(folder.files(), files);
    return jsonAt(result, "refused");
  }
};

TEST_F(Bless, GivesTheFileThatTheNewRulesWouldHaveRecorded) {
  const std::string record =
      "game record --script story.jsonl --ticks 700 --hash-bits 16 --hash-interval 7 ";
  must(record + "-o old.rply; " + record + "-o new.rply --model off-by-one");
  const std::string before = folder.read("old.rply");
  const std::string dry = json("game bless old.rply --model off-by-one --dry-run", 0);
  EXPECT_EQ(
      at(dry, {"changed", "written", "firstChangedTick", "keyframesChanged", "fields/0/path"}),
      "true false 251 3 gold");
  EXPECT_EQ(folder.read("old.rply"), before);
  must("game bless old.rply --model off-by-one");
  EXPECT_EQ(folder.read("old.rply"), folder.read("new.rply"));
}

TEST_F(Bless, LeavesAnUnchangedReplayAloneAndKeepsEachFilesFormat) {
  must(
      "mkdir all; game truncate story.rply -o all/early.rply --to 200 --compression max; cp "
      "all/early.rply early.rply; "
      "game truncate story.rply -o all/clip.rply --from 200; game convert story.rply -o "
      "all/text.jsonl; "
      R"(echo '{"tick":699,"marker":"mine"}' >> all/text.jsonl)");
  const std::string commands = must("game inspect all --commands");
  EXPECT_THAT(must("game bless all --model off-by-one"),
              HasSubstr("all/early.rply: unchanged\nall/text.jsonl: blessed"));
  EXPECT_EQ(folder.read("all/early.rply"), folder.read("early.rply"));
  EXPECT_THAT(folder.read("all/text.jsonl"), HasSubstr(R"("marker":"mine")"));
  EXPECT_EQ(must("game inspect all --commands"), commands);
  must("game verify all --model off-by-one");
}

TEST_F(Bless, GivesHashesToAReplayThatHasNone) {
  must(
      R"(game convert story.rply -o - --format jsonl | grep -E '^\{"replay"|"source"|"join"' | sed 's/,"rejected":"[^"]*"//' > bare.jsonl)");
  EXPECT_EQ(at(json("game verify bare.jsonl", 2), {"verdict"}), "unchecked");
  must("game bless bare.jsonl -o - > blessed.rply");
  EXPECT_EQ(folder.read("blessed.rply"), folder.read("story.rply"));
}

TEST_F(Bless, RefusesAModelThatDiffersFromItself) {
  for (const std::string model : {"clock", "coarse-clock", "salted"}) {
    EXPECT_EQ(at(refusal("--model " + model), {"failingTick", "fields/0/path"}), "150 luck");
  }
}

TEST_F(Bless, RefusesAModelThatFails) {
  EXPECT_EQ(at(refusal("--model late-crash"), {"verdict", "failingTick"}), "crashed 450");
  EXPECT_EQ(at(refusal("--model two-locks"), {"verdict", "failingTick"}), "failed 260");
}

TEST_F(Bless, WantsConsentToRejectWhatWasAccepted) {
  EXPECT_THAT(at(refusal("--model strict"), {"failingTick", "cause"}),
              testing::MatchesRegex("203 .*--accept-rejections"));
  EXPECT_EQ(
      at(json("game bless story.rply --model strict --accept-rejections", 0), {"nowRejected"}),
      "1");
  must("game verify story.rply --model strict");
}

TEST_F(Bless, DoesNotHideThatAReplayIsCutOff) {
  run("game record -o cut.rply --script story.jsonl --model crash");
  EXPECT_THAT(trouble("game bless cut.rply --model off-by-one"), HasSubstr("it is cut off"));
  EXPECT_EQ(run("game bless cut.rply --model off-by-one -o whole.rply").status, 3);
  must("game verify whole.rply --model off-by-one");
}

}  // namespace
}  // namespace replay::test
