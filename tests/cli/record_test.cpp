#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

class Record : public ::testing::Test {
 protected:
  std::string run(const std::string& command) { return mustRun(folder, command); }

  const TempFolder folder;
  const std::string move = R"({"tick":12,"source":"p1","command":{"move":{"unit":3,"x":4,"y":5}}})";
};

TEST_F(Record, GivesTheSameBytesForTheSameOptions) {
  const std::string json = run("replay record -o a.rply --seed 7 --ticks 0700 --ai 2 --json");
  EXPECT_EQ(jsonAt(json, "ticks"), "700");
  EXPECT_EQ(jsonAt(json, "model"), "colony");
  EXPECT_EQ(jsonAt(json, "sources/1/name"), "ai2");
  EXPECT_EQ(json, run("replay inspect a.rply --json"));
  run("replay record -o b.rply --seed 7 --ticks 700 --ai 2");
  EXPECT_EQ(folder.read("a.rply"), folder.read("b.rply"));
  EXPECT_EQ(jsonAt(run("replay verify a.rply --json"), "hashesChecked"), "700");
}

TEST_F(Record, PlaysAScriptAndNotesWhatTheGameRejects) {
  folder.write("orders.txt", move + "\n" + R"({"tick":20,"source":"p1","command":{"redo":null}})");
  const Ran ran = shell(folder, "replay record -o a.rply --script orders.txt --json");
  EXPECT_EQ(jsonAt(ran.out, "ticks"), "21");
  EXPECT_THAT(ran.err, HasSubstr("rejected 1 command, the first at tick 20"));
  const auto lines = shell(folder, "replay inspect a.rply --commands --json").lines();
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[0], move);
  EXPECT_NE(jsonAt(lines[1], "rejected"), "");
}

TEST_F(Record, WritesNothingForABadScriptOrConfig) {
  folder.write("orders.jsonl", move + "\n" + R"({"tick":900,"source":"p1","command":{"mvoe":{}}})");
  folder.write("rules.json", "{\n  \"wokers\": 5\n}\n");
  const Ran script = shell(folder, "replay record -o a.rply --script orders.jsonl");
  EXPECT_EQ(script.status, 2);
  EXPECT_THAT(script.err, AllOf(HasSubstr("orders.jsonl: line 2"), HasSubstr("\"move\"")));
  const Ran config = shell(folder, "replay record -o a.rply --config rules.json");
  EXPECT_EQ(config.status, 2);
  EXPECT_THAT(config.err,
              AllOf(HasSubstr("rules.json"), HasSubstr("line 2"), HasSubstr("\"workers\"")));
  EXPECT_THAT(folder.files(), ::testing::ElementsAre("orders.jsonl", "rules.json"));
}

TEST_F(Record, RefusesACommandWithNoKind) {
  folder.write("orders.jsonl", R"({"tick":1,"source":"p1","command":{}})");
  const Ran ran = shell(folder, "replay record -o a.rply --script orders.jsonl");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("line 1"), HasSubstr("no kind")));
}

TEST_F(Record, NamesTheEncodingOfAScriptOrConfigThatIsNotUtf8) {
  folder.write("orders.jsonl", move + "\n");
  folder.write("rules.json", R"({"workers": 20})");
  run("for file in *; do iconv -t UTF-16 $file > wide-$file; done");
  for (const std::string option : {"--script wide-orders.jsonl", "--config wide-rules.json"}) {
    EXPECT_THAT(shell(folder, "replay record -o a.rply " + option).err, HasSubstr("as UTF-8"));
  }
}

TEST_F(Record, TakesAConfigHoweverItWasSaved) {
  folder.write("rules.json", "\xef\xbb\xbf{\r\n  \"workers\": 20\r\n}");
  run("replay record -o a.rply --ticks 50 --config rules.json");
  run("replay record -o b.rply --ticks 50 --workers 20");
  EXPECT_EQ(folder.read("a.rply"), folder.read("b.rply"));
}

TEST_F(Record, SaysWhatAShortRunLeavesOfItsScript) {
  folder.write("orders.jsonl", move);
  const Ran ran = shell(folder, "replay record -o a.rply --script orders.jsonl --ticks 10");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr("left out 1 command"));
}

TEST_F(Record, ResumesAsIfItHadNeverStopped) {
  folder.write("orders.jsonl", move);
  run("replay record -o whole.rply --script orders.jsonl --ticks 700");
  run("replay record -o start.rply --ai 0 --ticks 10");
  run("replay record -o resumed.rply --resume start.rply --script orders.jsonl --ticks 690");
  run("replay diff whole.rply resumed.rply && replay verify resumed.rply");
}

TEST_F(Record, BranchesWithNothingOfTheOldFuture) {
  run("replay record -o a.rply --ticks 1500");
  const std::string json =
      run("replay record -o b.rply --resume a.rply --from 700 --ai 0 --ticks 600 --json");
  EXPECT_EQ(jsonAt(json, "ticks"), "1300");
  EXPECT_EQ(run("replay inspect b.rply --commands"),
            run("replay inspect a.rply --commands --to 699"));
  run("replay verify b.rply");
}

TEST_F(Record, StartsFromAGameThatWasSavedInAnother) {
  folder.write("orders.jsonl", R"({"tick":30,"source":"p1","command":{"save":{"slot":"noon"}}})");
  run("replay record -o a.rply --script orders.jsonl --ticks 90 --saves saves");
  run("replay state a.rply --at 30 --save state.rply");
  for (const std::string saved : {"saves/noon.rply", "state.rply"}) {
    const std::string json =
        run("replay record -o b.rply --force --ai 0 --ticks 59 --json --start " + saved);
    EXPECT_EQ(jsonAt(json, "firstTick"), "31");
    EXPECT_EQ(jsonAt(run("replay state b.rply --json"), "state/workers"),
              jsonAt(run("replay state a.rply --json"), "state/workers"));
    run("replay verify b.rply");
  }
}

class StoppedRecording : public Record {
 protected:
  int recordUntil(const std::string& signal) {
    return shell(folder,
                 "replay record -o live.rply --realtime --ticks 100000 & recorder=$!\n"
                 "until [[ $(replay inspect live.rply --json) =~ \\\"ticks\\\":[0-9]{2} ]]; do "
                 "sleep 0.05; done\n"
                 "kill -" +
                     signal + " $recorder; wait $recorder")
        .status;
  }
};

TEST_F(StoppedRecording, IsReadableAndSaysSoAfterKill9) {
  EXPECT_EQ(recordUntil("KILL"), 137);
  const Ran verified = shell(folder, "replay verify live.rply --json");
  EXPECT_EQ(verified.status, 3);
  EXPECT_EQ(jsonAt(verified.out, "verdict"), "incomplete");
  for (const std::string call : {"inspect", "check", "state", "convert -o a.jsonl",
                                 "diff live.rply", "truncate -o b.rply", "recover -o c.rply"}) {
    const Ran ran = shell(folder, "replay " + call + " live.rply");
    EXPECT_EQ(ran.status, 3) << call;
    EXPECT_THAT(ran.out + ran.err, HasSubstr("cut off")) << call;
  }
  // The kill came before the last tick's hash was written.
  EXPECT_EQ(jsonAt(shell(folder, "replay verify c.rply --json").out, "verdict"), "unchecked");
  run("replay bless c.rply && replay verify c.rply");
}

TEST_F(StoppedRecording, IsFinishedAfterAPoliteSignal) {
  EXPECT_EQ(recordUntil("TERM"), 143);
  run("replay verify live.rply");
  EXPECT_THAT(folder.files(), ::testing::ElementsAre("live.rply"));
}

}  // namespace
}  // namespace replay::test
