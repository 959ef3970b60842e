#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Anonymize : public testing::Test {
 protected:
  Anonymize() {
    folder.write(
        "own.jsonl",
        R"({"replay":{"model":"own","commandSchema":"json","stateSchema":"json","config":{"host":"Zoë","ip":"203.0.113.9"},"metadata":{"mail":"zoe@example.invalid"},"sources":["Zoë","p2"]}}
{"tick":1,"source":"Zoë","command":{"type":"give","to":"alice7","note":"for Alice7"},"rejected":"alice7 is away"}
{"tick":2,"source":"p2","command":{"type":"chat","text":"secret"}}
{"tick":3,"join":"alice7"}
{"tick":3,"source":"alice7","command":{"type":"wait"}}
{"tick":3,"hash":"00112233"}
{"tick":3,"marker":"Zoë wins"}
{"tick":3,"attachment":"log","data":"YWxpY2U3IGxlZnQ="}
)");
  }

  std::string run(const std::string& command) const { return mustRun(folder, command); }
  /// All that it prints.
  std::string exits(int status, const std::string& command) const {
    const Ran ran = shell(folder, command);
    EXPECT_EQ(ran.status, status) << command << "\n" << ran.out << ran.err;
    return ran.out + ran.err;
  }

  TempFolder folder;
};

TEST_F(Anonymize, ListsEachPlaceWithFreeTextAndExits3UntilAllAreSettled) {
  const std::string edit = "replay edit own.jsonl -o out.jsonl --force --anonymize";
  EXPECT_THAT(exits(3, edit),
              AllOf(HasSubstr("2 names replaced"), HasSubstr("removed the metadata \"mail\""),
                    HasSubstr("dropped its hashes"), HasSubstr("config.ip holds \"203.0.113.9\""),
                    HasSubstr("left in 4 places; settle each with --keep PATH or --blank PATH")));
  const std::string nearly = edit + " --blank config.ip --keep commands --keep markers";
  EXPECT_EQ(jsonAt(exits(3, nearly + " --json 2>/dev/null"), "mayHoldNames"),
            R"(["attachments.log"])");

  EXPECT_THAT(exits(3, nearly + " --keep attachments.log"), HasSubstr("dropped its hashes"));
  exits(0, R"(sed -i '/"hash"/d' own.jsonl; )" + nearly + " --keep attachments.log");
  EXPECT_THAT(
      folder.read("out.jsonl"),
      AllOf(HasSubstr(
                R"("source":"AnonA","command":{"type":"give","to":"AnonB7","note":"for AnonB7"})"),
            HasSubstr(R"({"host":"AnonA","ip":""})"), HasSubstr("AnonA wins"), HasSubstr("\"p2\""),
            HasSubstr("QW5vbkI3IGxlZnQ="), Not(ContainsRegex("Zo|zoe|lice|secret"))));
}

TEST_F(Anonymize, RefusesPathsThatCouldNotDoWhatWasMeant) {
  const std::string edit = "replay edit own.jsonl -o out.jsonl ";
  EXPECT_THAT(exits(2, edit + "--drop-kind chat --keep config"), HasSubstr("are for --anonymize"));
  EXPECT_THAT(exits(2, edit + "--anonymize --keep confg.ip"), HasSubstr("did you mean \"config\""));
  EXPECT_THAT(exits(2, edit + "--anonymize --keep config --blank config"), HasSubstr("choose one"));
  EXPECT_THAT(exits(2, edit + "--anonymize --keep config --blank config.pi"),
              HasSubstr("nothing to blank at \"config.pi\""));
  run("test ! -e out.jsonl");
  exits(3, edit + "--anonymize --keep config --blank config.host");
}

TEST_F(Anonymize, WithAModelPlaysTheSameGameAndSearchesTheNewStates) {
  run(R"(replay record -o game.rply --seed 7 --ticks 700 --ai 2
    replay inspect game.rply --commands --json | sed '/chat/d; s/"ai1"/"Ana1"/; s/"ai2"/"Bert2"/' > orders.jsonl
    echo '{"tick":699,"source":"Bert2","command":{"chat":{"text":"bye Ana1"}}}' >> orders.jsonl
    replay record -o people.rply --script orders.jsonl --seed 7 --ticks 700)");
  const std::string edit =
      "replay edit people.rply -o out.rply --force --anonymize --keep commands --keep markers "
      "--keep rejections";
  EXPECT_THAT(exits(3, edit), HasSubstr("state.workers.kind holds"));
  run(edit + " --keep state && replay verify out.rply");
  EXPECT_EQ(
      jsonAt(exits(1, "replay diff people.rply out.rply --json 2>/dev/null"), "firstStateTick"),
      "699");
  EXPECT_THAT(run("replay convert out.rply -o - --format jsonl; replay state out.rply --at 699"),
              Not(ContainsRegex("Ana1|Bert2|bye")));
}

TEST_F(Anonymize, ABugReportStillShowsItsDesync) {
  run(R"(echo '{"units":{"worker":{"carries":3}}}' > odd.json
    replay record -o odd.rply --seed 7 --ticks 400 --ai 0 --config odd.json
    replay convert odd.rply --format jsonl -o - | sed '1s/"carries":3/"carries":1/' > bug.jsonl
    replay edit bug.jsonl -o public.rply --anonymize --keep config --keep state --keep markers)");
  const auto tickOf = [&](const std::string& file) {
    return jsonAt(exits(1, fmt::format("replay verify {} --json", file)), "firstDivergentTick");
  };
  EXPECT_EQ(tickOf("public.rply"), tickOf("bug.jsonl"));
}

TEST_F(Anonymize, BlanksChatInTheTypedStartOfAClipWhichStillPlays) {
  folder.write("said.jsonl", R"({"tick":3,"source":"p1","command":{"chat":{"text":"secret"}}})");
  run(R"(replay record -o game.rply --script said.jsonl --ticks 20
    replay truncate game.rply --from 10 -o clip.rply)");
  const std::string edit = "replay edit clip.rply -o out.rply --force --anonymize --keep state";
  EXPECT_THAT(exits(3, edit), HasSubstr(R"(startState.players.said holds "secret")"));
  run(edit + " --keep startState --blank startState.players.said && replay verify out.rply");
  EXPECT_THAT(run("replay state out.rply --at 10"), Not(HasSubstr("secret")));
}

TEST_F(Anonymize, DropsChatFromAListOfTypedCommands) {
  folder.write(
      "orders.jsonl",
      R"({"tick":3,"source":"p1","command":{"batch":{"commands":[{"chat":{"text":"secret"}},{"undo":null}]}}})");
  run("replay record -o batch.rply --script orders.jsonl --ticks 10");
  run("replay edit batch.rply -o out.rply --anonymize --keep state --keep rejections");
  EXPECT_THAT(run("replay inspect out.rply --commands"),
              HasSubstr(R"({"commands":[{"undo":null}]})"));
}

}  // namespace
}  // namespace replay::test
