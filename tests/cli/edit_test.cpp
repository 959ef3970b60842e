#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Edit : public testing::Test {
 protected:
  Edit() { run("replay record -o game.rply --seed 7 --ticks 700 --ai 2"); }

  std::string run(const std::string& command) const { return mustRun(folder, command); }
  /// All that it prints.
  std::string exits(int status, const std::string& command) const {
    const Ran ran = shell(folder, command);
    EXPECT_EQ(ran.status, status) << command << "\n" << ran.out << ran.err;
    return ran.out + ran.err;
  }
  [[nodiscard]] std::string commandsOf(const std::string& file,
                                       const std::string& filter = ".") const {
    return run(fmt::format("replay inspect {} --commands --json | jq -c 'del(.rejected) | {}'",
                           file, filter));
  }

  TempFolder folder;
};

TEST_F(Edit, DropsAndShiftsAndTheResultVerifies) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--drop-source ai2", R"(select(.source != "ai2"))"},
      {"--drop-kind haul --drop-where 'move.x > 30'",
       "select(.command.haul == null and (.command.move.x > 30 | not))"},
      {"--shift 7", ".tick += 7"},
      {"--shift -1", ".tick -= 1"},
      {"--shift 40 --from 0:10", "if .tick >= 200 then .tick += 40 else . end"}};
  for (const auto& [options, filter] : cases) {
    run("replay edit game.rply -o out.rply --force " + options);
    EXPECT_EQ(commandsOf("out.rply"), commandsOf("game.rply", filter)) << options;
    EXPECT_THAT(run("replay verify out.rply"), Not(HasSubstr("none after")));
  }
}

TEST_F(Edit, AppendsAfterTheEndAndJoinsSourcesByName) {
  run("replay record -o more.rply --ticks 100 --ai 3 --history");
  run("replay edit more.rply -o out.jsonl --append game.rply; replay verify out.jsonl");
  EXPECT_EQ(commandsOf("out.jsonl"),
            commandsOf("more.rply") + commandsOf("game.rply", ".tick += 100"));
  EXPECT_EQ(jsonAt(run("replay inspect out.jsonl --json"), "historyTicks"), "800");
  run("replay edit game.rply -o out.rply --append more.rply --drop-source ai3");
  folder.write("other.jsonl", R"({"replay":{"model":"other","commandSchema":"json"}})");
  EXPECT_THAT(exits(2, "replay edit game.rply -o no.rply --append other.jsonl"),
              HasSubstr("cannot follow"));
}

TEST_F(Edit, WithNoModelDropsOnlyWhatIsStale) {
  run(R"(replay convert game.rply -o - --format jsonl | sed '1s/"colony"/"theirs"/' > theirs.jsonl)");
  EXPECT_THAT(exits(3, "replay edit theirs.jsonl -o out.rply --shift 5 --from 400"),
              HasSubstr("dropped 300 hashes and 2 keyframes, stale from tick 400 on"));
  EXPECT_THAT(exits(2, "replay verify out.rply --model colony --force-model"),
              HasSubstr("no hash follows tick 399"));
}

class EditOfTimedTicks : public Edit {
 protected:
  EditOfTimedTicks() {
    std::string text = R"({"replay":{"model":"any","content":"one","commandSchema":"json"}})";
    for (int tick = 0; tick < 40; ++tick) {
      text += fmt::format(R"(
{{"tick":{0},"microseconds":{1}}}
{{"tick":{0},"source":"p1","command":{0}{2}}})",
                          tick, tick % 2 * (1000 + tick), tick == 30 ? R"(,"rejected":"no")" : "");
    }
    folder.write("timed.jsonl", text + "\n");
  }
};

TEST_F(EditOfTimedTicks, AShiftTakesTimeAndIsOneDifference) {
  EXPECT_THAT(exits(0, "replay edit timed.jsonl -o late.jsonl --shift 3 --from 10"),
              HasSubstr("dropped 1 rejection, stale from tick 10 on"));
  EXPECT_THAT(folder.read("late.jsonl"), HasSubstr(R"({"tick":12,"microseconds":1009})"));
  EXPECT_THAT(exits(1, "replay diff timed.jsonl late.jsonl"),
              AllOf(HasSubstr("come 3 ticks later"), HasSubstr("ticks[10].microseconds"),
                    Not(HasSubstr("ticks[11]")), Not(HasSubstr(" more"))));
}

TEST_F(EditOfTimedTicks, AppendingRefusesOtherContentAndNamesACutFile) {
  run("sed '1s/one/two/' timed.jsonl > other.jsonl; head -c 3000 game.rply > cut.rply");
  EXPECT_THAT(exits(2, "replay edit timed.jsonl -o no.rply --append other.jsonl"),
              HasSubstr(R"(content is "two", not "one")"));
  EXPECT_THAT(exits(3, "replay edit game.rply -o out.rply --append cut.rply"),
              AllOf(HasSubstr("cut.rply: it is incomplete"), Not(HasSubstr("game.rply: it is"))));
}

TEST_F(Edit, RefusesWhatWouldLoseOrMissAndWritesNothing) {
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "nothing to do"},
           {"--shift -300", "has commands, and the shift would take it out"},
           {"--shift 3 --from 5000", "ends before the shift begins"},
           {"--drop-source ai9", "no source \"ai9\""},
           {"--drop-kind hual", "did you mean \"haul\"?"},
           {"--drop-where 'move.z > 1'", "character 6"}}) {
    EXPECT_THAT(exits(2, "replay edit game.rply -o out.rply " + options), HasSubstr(message));
  }
  exits(2, "replay edit game.rply -o game.rply --force --shift 1");
  EXPECT_THAT(folder.files(), Not(testing::Contains("out.rply")));
}

TEST_F(Edit, DiffReportsAShiftOnce) {
  run("replay edit game.rply -o late.rply --shift 5 --from 300; replay convert late.rply -o "
      "late.jsonl");
  for (const std::string file : {"late.rply", "late.jsonl"}) {
    const std::string json = exits(1, "replay diff --json game.rply 2>/dev/null " + file);
    EXPECT_EQ(jsonAt(json, "commandDifferences"), "1");
    EXPECT_EQ(jsonAt(json, "commands/0/shift/ticks"), "5");
  }
  EXPECT_THAT(exits(1, "replay diff late.rply game.rply"), HasSubstr("come 5 ticks earlier"));
}

}  // namespace
}  // namespace replay::test
