#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

/// 1500 ticks at 20 a second, with bursts of commands and three markers.
class Highlights : public testing::Test {
 protected:
  Highlights() {
    const auto burst = [](int tick, int commands) {
      std::string lines;
      for (int each = 0; each < commands; ++each) {
        lines +=
            fmt::format(R"({{"tick":{},"source":"p1","command":{{"undo":null}}}}{})", tick, '\n');
      }
      return lines;
    };
    const auto marker = [](int tick, const char* name) {
      return fmt::format(R"({{"tick":{},"marker":"{}"}}{})", tick, name, '\n');
    };
    folder_.write("script.jsonl", marker(30, "Ambush planned") + burst(100, 2) + burst(600, 3) +
                                      marker(700, "ambush") + burst(799, 4) + burst(800, 5) +
                                      marker(1490, "The Finale"));
    mustRun(folder_, "replay record -o game.rply --script script.jsonl --ticks 1500");
  }

  /// Such as "500+401", of a clip that has to verify without the original.
  std::string clip(const std::string& options) {
    const std::string made =
        mustRun(folder_, "replay truncate game.rply -o clip.rply --force --json " + options);
    mustRun(folder_, "replay verify - <clip.rply");
    return jsonAt(made, "firstTick") + "+" + jsonAt(made, "ticks");
  }

  const TempFolder folder_;
};

TEST_F(Highlights, AClipAroundAMarkerPlaysByItself) {
  EXPECT_EQ(clip("--around ambush"), "500+401");
  EXPECT_EQ(jsonAt(mustRun(folder_, "replay state clip.rply --at 900 --json"), "hash"),
            jsonAt(mustRun(folder_, "replay state game.rply --at 900 --json"), "hash"));
  EXPECT_EQ(clip("--around ambush --margin 0"), "700+1");
  EXPECT_EQ(clip("--around planned"), "0+231");
  EXPECT_EQ(clip("--around finale"), "1290+210");
}

TEST_F(Highlights, AMistypedMarkerGetsASuggestion) {
  const Ran ran = shell(folder_, "replay truncate game.rply -o clip.rply --around ambsuh");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("did you mean \"ambush\""));
  EXPECT_THAT(shell(folder_, "replay truncate game.rply -o clip.rply --margin 5").err,
              HasSubstr("add --around"));
}

TEST_F(Highlights, InspectRanksTheBusiestMoments) {
  EXPECT_EQ(jsonAt(mustRun(folder_, "replay inspect game.rply --json"), "busiest"),
            R"([{"from":600,"to":799,"commands":7},{"from":800,"to":999,"commands":5},)"
            R"({"from":0,"to":199,"commands":2}])");
  EXPECT_THAT(mustRun(folder_, "replay inspect game.rply"),
              HasSubstr("0:30  ticks 600 to 799: 7 commands"));
  EXPECT_EQ(jsonAt(mustRun(folder_, "replay inspect game.rply --from 700 --json"), "busiest"),
            R"([{"from":800,"to":999,"commands":5},{"from":700,"to":799,"commands":4}])");
}

TEST(Busiest, AReplayWithNoTickRateIsRankedByTicks) {
  const TempFolder folder;
  folder.write("game.jsonl", R"({"replay":{"model":"any","commandSchema":"json","tickRate":[0,1]}}
{"tick":5,"source":"a","command":1}
{"tick":120,"source":"a","command":1}
{"tick":250,"source":"a","command":1}
{"tick":299,"source":"a","command":1}
)");
  EXPECT_EQ(jsonAt(mustRun(folder, "replay inspect game.jsonl --json"), "busiest/0"),
            R"({"from":200,"to":299,"commands":2})");
}

}  // namespace
}  // namespace replay::test
