#include <gmock/gmock.h>

#include "match.h"

namespace replay::colony {
namespace {

using testing::HasSubstr;

TEST(Commands, GoToTheSeatThatEndsTheSourcesName) {
  const Match match(R"({"players":3})");
  for (const auto& [source, seat] :
       std::vector<std::pair<std::string, int>>{{"p1", 1},
                                                {"ai2", 2},
                                                {"ai3", 3},
                                                {"ai16", 1},
                                                {"script", 1},
                                                {"", 1},
                                                {"p99999999999999999999998", 2}}) {
    EXPECT_EQ(match.view.seatOf(source), seat) << source;
  }
}

TEST(Commands, ThatAreIllegalGetAReasonAndChangeNothing) {
  Match match(quietConfig());
  Match untouched(quietConfig());
  for (Match* each : {&match, &untouched}) each->raise("wall", {1, 1});
  const BuildingId hall = match.first("hall");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {move(9, 4, 5), "there is no unit 9"},
      {move(2, 4, 5), "unit 2 is not yours"},
      {move(1, -1, 5), "(-1, 5) is off the map"},
      {move(1, 1, 1), "(1, 1) is blocked"},
      {R"({"march":{"units":[1,1],"x":4,"y":5}})", "named twice"},
      {R"({"march":{"x":4,"y":5}})", "no units"},
      {build("wal", 2, 2), "did you mean \"wall\"?"},
      {build("\\u001b[2J", 2, 2), "unknown building \"\\"},
      {build("hall", 2, 2), "hall cannot be built"},
      {build("wall", 1, 1), "is built on"},
      {build("wall", 50, 0), "is not on your land"},
      {demolish(hall), "hall cannot be demolished"},
      {demolish({999}), "there is no building 999"},
      {haul("gold", 1, hall, {2}), "unknown goods \"gold\""},
      {haul("wood", 0, hall, {2}), "the amount must be"},
      {haul("wood", 1, hall, hall), "two different buildings"},
      {haul("tools", 1, {2}, hall), "has no tools"},
      {haul("wood", 1, hall, match.first("wall")), "takes no wood"},
      {R"({"cancel":{"order":77}})", "there is no order 77"},
      {R"({"attack":{"units":[1],"target":1}})", "unit 1 is yours"},
      {R"({"attack":{"units":[1,2],"target":2}})", "unit 2 is not yours"},
      {R"({"cast":{"unit":1,"target":2}})", "cannot see"},
      {R"({"recruit":{"kind":"raider","hall":1}})", "cannot be recruited"},
      {R"({"recruit":{"kind":"guard","hall":2}})", "is no hall"},
      {R"({"chat":{"text":"a\u001bb"}})", "printable text"},
      {slotCommand("save", "../up"), "a slot's name"},
      {slotCommand("load", "none"), "nothing is saved as \"none\""},
      {undo, "nothing to undo"},
      {redo, "nothing to redo"},
      {batch(build("wall", 2, 2), build("wall", 2, 2)),
       "command 2 of the batch: (2, 2) is built on"},
      {batch(move(1, 4, 5), undo), "can be in a batch"},
      {batch(haul("wood", 1, hall, {2}), demolish({2})), "needed by a haul"},
      {batch(demolish({2}), haul("wood", 1, hall, {2})), "has no building of yours"},
  };
  for (const auto& [command, reason] : cases) {
    EXPECT_THAT(match.give(command), HasSubstr(reason)) << command;
    untouched.step();
    ASSERT_EQ(match.save(), untouched.save()) << command;
  }
}

TEST(Commands, RecruitAGuardAtAPriceAndSendItAfterARival) {
  Match match(quietConfig());
  const std::string recruit = R"({"recruit":{"kind":"guard","hall":1}})";
  EXPECT_EQ(match.send({recruit, recruit, recruit}), "hall 1 cannot afford a guard");
  EXPECT_EQ(match.unit(4).kind, "guard");
  EXPECT_EQ(match.give(R"({"attack":{"units":[3,4],"target":2}})"), "");
  EXPECT_TRUE(match.runUntil([&] {
    const Unit* rival = match.world().units.find({2});
    return rival == nullptr || rival->health < 30;
  }));
}

TEST(Commands, DrawnAtRandomNeverBreakAnInvariantOrASave) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Match match(R"({"raidEvery":200,"workers":20})", seed);
    match.addAi("restless", 1, seed);
    gameplay::Random random{seed};
    std::size_t rejected = 0;
    for (int tick = 0; tick < 1200; ++tick) {
      std::vector<Command> commands = match.propose();
      std::vector<Buffer> altered;
      for (Command& command : commands) {
        if (random.oneIn(20)) command.source = random.below(3);
        if (random.oneIn(2)) continue;
        Buffer& payload = altered.emplace_back(toBuffer(command.payload));
        const std::size_t place = random.below(payload.size());
        payload[place] = random.below(random.oneIn(2) ? 16 : 256);
        if (random.oneIn(30)) payload.resize(place);
        command.payload = payload;
      }
      match.step(commands);
      rejected += match.output.rejections.size();
      if (tick % 50 != 0) continue;
      const std::uint64_t hash = match.model.hash();
      ASSERT_TRUE(match.model.load(match.save()));
      ASSERT_EQ(match.model.hash(), hash) << "seed " << seed << ", tick " << tick;
    }
    EXPECT_GT(rejected, 1000U);
  }
}

TEST(Undo, GoesManyLevelsDeepAndRedoComesBack) {
  Match match(quietConfig(R"("undoLevels":20)"));
  const std::size_t founded = match.view.buildings().size();
  std::vector<std::string> builds;
  builds.reserve(25);
  for (int x = 0; x < 25; ++x) builds.push_back(build("wall", x, 0));
  ASSERT_EQ(match.send(builds), "");
  EXPECT_EQ(match.give(undo, 2), "there is nothing to undo");
  EXPECT_EQ(match.send(std::vector<std::string>(20, undo)), "");
  EXPECT_EQ(match.view.buildings().size(), founded + 5);
  EXPECT_EQ(match.give(undo), "there is nothing to undo");
  EXPECT_EQ(match.send(std::vector<std::string>(19, redo)), "");
  EXPECT_TRUE(match.world().buildingAt({23, 0}));
  EXPECT_EQ(match.send({move(1, 4, 5), redo}), "there is nothing to redo");
}

TEST(Undo, BringsBackADemolishedBuildingWithItsGoodsAndItsHauls) {
  Match match(quietConfig());
  const BuildingId store = match.raise("stockpile", {2, 2});
  match.world().grant(store, {7});
  const auto hauls = [&] {
    int count = 0;
    match.world().orders.forEach([&](OrderId id) {
      count += match.world().orders.get(id).purpose == Purpose::Command ? 1 : 0;
    });
    return count;
  };
  ASSERT_EQ(match.send({haul("food", 5, store, match.first("hall")), demolish(store)}), "");
  EXPECT_EQ(hauls(), 0);
  ASSERT_EQ(match.give(undo), "");
  EXPECT_EQ(match.stockOf(match.world().buildingAt({2, 2}), "food"), 7);
  EXPECT_EQ(hauls(), 1);
  ASSERT_EQ(match.give(undo), "");
  EXPECT_EQ(hauls(), 0);
  ASSERT_EQ(match.send({redo, redo}), "");
  EXPECT_FALSE(match.world().buildingAt({2, 2}));
}

TEST(Undo, SendsAUnitBackToWhereItStood) {
  Match match(quietConfig());
  const Cell start = match.world().cellOf(UnitId{1});
  const auto reaches = [&](Cell cell) {
    return match.runUntil([&] { return match.world().cellOf(UnitId{1}) == cell; }, 300);
  };
  match.give(move(1, 0, 0));
  ASSERT_TRUE(reaches({0, 0}));
  ASSERT_EQ(match.give(undo), "");
  EXPECT_TRUE(reaches(start));
  ASSERT_EQ(match.give(redo), "");
  EXPECT_TRUE(reaches({0, 0}));
}

TEST(Undo, TakesBackABatchAsOne) {
  Match match(quietConfig());
  const BuildingId wall = match.raise("wall", {1, 1});
  ASSERT_EQ(match.give(batch(demolish(wall), build("snare", 1, 1))), "");
  EXPECT_TRUE(match.first("snare"));
  ASSERT_EQ(match.give(undo), "");
  EXPECT_FALSE(match.first("snare"));
  EXPECT_FALSE(match.world().isOpen({1, 1}));
  EXPECT_EQ(match.view.players()[0].undoLevels, 0);
}

TEST(Undo, IsRejectedOnceTheWorldHasOvertakenIt) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {build("wall", 12, 0), "(12, 0) has been built on since"},
      {move(1, 4, 5), "unit 1 has moved on"},
      {haul("wood", 1, {1}, {2}), "the order is over"}};
  for (const auto& [command, reason] : cases) {
    Match match(quietConfig());
    ASSERT_EQ(match.give(command), "");
    match.run(3000);
    EXPECT_EQ(match.give(undo), "it is too late to undo: " + reason);
  }
  Match match(quietConfig());
  match.give(demolish(match.raise("wall", {1, 1})));
  match.spawn("guard", {1, 1});
  EXPECT_THAT(match.give(undo), HasSubstr("has somebody on it"));
}

TEST(Undo, SurvivesSaveAndLoad) {
  Match match(quietConfig());
  match.send({build("wall", 1, 1), build("snare", 2, 2), undo});
  Match resumed(quietConfig());
  ASSERT_TRUE(resumed.model.load(match.save()));
  EXPECT_EQ(resumed.give(redo), "");
  EXPECT_TRUE(resumed.first("snare"));
  EXPECT_EQ(resumed.send({undo, undo}), "");
  EXPECT_FALSE(resumed.first("wall"));
}

}  // namespace
}  // namespace replay::colony
