// Replays that release 0.2.0 recorded of the planted game. See tests/compatibility/README.md.

#include "planted_folder.h"

namespace replay::test {
namespace {

class EarlierFiles : public PlantedFolder {
 protected:
  EarlierFiles() { must("cp '" + sourcePath("tests/compatibility/files-0.2.0") + "'/* ."); }

  /// The game that recorded all but two of them spells its hash as short as it can be.
  const std::string game = "export HASH_BITS=8; game ";
};

TEST_F(EarlierFiles, VerifyOnTheirGameAndStayAsTheyAreInABless) {
  const std::string files = "plain.rply plain.jsonl history.rply lean.rply clip.rply";
  const std::string before = must("cksum " + files);
  must(game + "verify " + files + protocol);
  must(game + "bless " + files + protocol);
  EXPECT_EQ(must("cksum " + files), before);
  if (!SANITIZED) must(std::string("game verify binding.rply") + binding);
}

TEST_F(EarlierFiles, FailOnAChangedGame) {
  for (const std::string kind : {"state", "marker", "channel", "no-channel"}) {
    EXPECT_EQ(
        verdictOf("export PLANT='" + kind + " 7 7'; " + game + "verify plain.rply" + protocol),
        "diverged 7");
  }
}

TEST_F(EarlierFiles, EqualANewRecordingAndCanBeContinued) {
  must(game + "record -o new.rply --script plain.rply --keyframe-interval 20" + protocol);
  must("game diff new.rply plain.rply");
  must(game + "record -o longer.rply --resume plain.rply --ticks 9 --ai 0" + protocol);
  must(game + "convert longer.rply -o longer.jsonl; game verify longer.rply longer.jsonl" +
       protocol);
}

TEST_F(EarlierFiles, ALeanOneGetsHashesThatCoverEveryTickFromALeanBless) {
  must(game + "bless lean.rply --lean" + protocol);
  EXPECT_EQ(verdictOf("export PLANT='state 7 7'; " + game + "verify lean.rply" + protocol),
            "diverged 32");
}

TEST_F(EarlierFiles, OneThatStoredOnlyConstantDigitsNeverHeldTheEvidence) {
  const std::string padded = "export HASH_BITS=32; game ";
  EXPECT_EQ(verdictOf(padded + "verify padded.rply" + protocol), "unchecked");
  must(padded + "bless padded.rply" + protocol + "; game verify padded.rply" + protocol);
}

}  // namespace
}  // namespace replay::test
