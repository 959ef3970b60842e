// With a model, `state` shows only what the game has played to.

#include "farm_suite.h"

namespace replay::test {
namespace {

/// `game.jsonl` is the harvest with history, and with a keyframe every 40 ticks.
class StateOrigin : public FarmSuite {
 protected:
  StateOrigin() {
    must(
        "replay record -o game.rply --script harvest.jsonl --ticks 200 --history "
        "--keyframe-interval 40" +
        model + "; replay convert game.rply -o game.jsonl");
  }

  [[nodiscard]] std::string state(int status, const std::string& arguments) const {
    return exits(status, "replay state --json 2>/dev/null " + arguments);
  }

  const std::string model = " --model 'exec:python3 farm.py'";
};

TEST_F(StateOrigin, IsInEveryResult) {
  must("replay record -o plain.rply --script game.rply --keyframe-interval 40" + model);
  for (const auto& [arguments, origin] : {std::pair<std::string, std::string>{"game.rply", "file"},
                                          {"game.rply" + model, "game"},
                                          {"game.rply --stored" + model, "file"},
                                          {"plain.rply --stored" + model, "seek"}}) {
    const std::string whole = state(0, arguments + " --at 130");
    EXPECT_EQ(jsonAt(whole, "origin"), origin);
    EXPECT_EQ(jsonAt(whole, "state/wool"), "100");
    EXPECT_EQ(jsonAt(state(0, arguments + " --at 130 --field wool"), "origin"), origin);
  }
  EXPECT_THAT(must("replay state game.rply"), HasSubstr("read from the file"));
  EXPECT_THAT(must("replay state game.rply" + model), HasSubstr("played by the game"));
}

TEST_F(StateOrigin, IsTheGameAtAndAfterADivergenceWithStatus1) {
  setRule("WOOL_PER_SHEEP", 9);
  EXPECT_EQ(jsonAt(state(0, "game.rply --at 49" + model), "state/hay"), "50");
  for (const auto& [tick, wool] : {std::pair{50, "18"}, {119, "90"}, {150, "90"}}) {
    const std::string arguments = fmt::format("game.rply --at {}{}", tick, model);
    const std::string result = state(1, arguments);
    EXPECT_EQ(jsonAt(result, "state/wool"), wool);
    EXPECT_EQ(jsonAt(result, "firstDivergentTick"), "50");
    EXPECT_EQ(jsonAt(state(1, arguments + " --field wool"), "value"), wool);
  }
  EXPECT_THAT(exits(1, "replay state game.rply 2>/dev/null" + model),
              HasSubstr("diverged from the replay at tick 50"));
  EXPECT_EQ(jsonAt(state(0, "game.rply --stored" + model), "state/wool"), "100");
  exits(1, "replay state game.rply --at 150 --save saved.rply" + model);
  must("test ! -e saved.rply");
}

TEST_F(StateOrigin, IsNeverASaveThatWasAltered) {
  // The base64 is that of the save's first twelve bytes, with 90 gold and with 77.
  must("sed -i s/eyJnb2xkIjogOTAs/eyJnb2xkIjogNzcs/ game.jsonl");
  EXPECT_EQ(jsonAt(state(0, "game.jsonl --at 119"), "state/gold"), "77");
  EXPECT_EQ(jsonAt(state(1, "game.jsonl --at 119" + model), "state/gold"), "90");
}

TEST_F(StateOrigin, IsNeverHistoryThatWasAltered) {
  setRule("HAY_PER_TICK", 2);
  must("replay bless game.rply --no-suite" + model + R"(; git checkout -q farm.py
    replay convert game.rply -o - --format jsonl | grep '"history"' > other.txt
    awk 'NR == FNR { other[++n] = $0; next } /"history"/ { $0 = other[++m] } 1' other.txt game.jsonl > altered.jsonl)");
  EXPECT_EQ(jsonAt(state(0, "altered.jsonl --at 9 --field hay"), "value"), "20");
  EXPECT_EQ(jsonAt(state(1, "altered.jsonl --at 9 --field hay" + model), "value"), "10");
  EXPECT_THAT(exits(1, "replay state altered.jsonl --to 9 --field hay 2>&1" + model),
              HasSubstr("diverged from the replay at tick 0"));
}

}  // namespace
}  // namespace replay::test
