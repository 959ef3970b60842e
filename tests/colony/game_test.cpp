#include <gmock/gmock.h>

#include <set>

#include "match.h"
#include "support/errors.h"

namespace replay::colony {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

struct KeptLog : gameplay::Log {
  [[nodiscard]] bool enabled() const override { return true; }
  void write(std::string_view line) override { lines.emplace_back(line); }
  std::vector<std::string> lines;
};

bool stands(Match& match, std::uint32_t unit, Cell cell) {
  return match.world().cellOf(UnitId{unit}) == cell;
}

void sendAndWait(Match& match, Cell cell) {
  ASSERT_EQ(match.give(move(1, cell.x, cell.y)), "");
  ASSERT_TRUE(match.runUntil([&] { return stands(match, 1, cell); }));
}

TEST(Colony, FitsATerminalAndTakesAMoveWhateverTheSeed) {
  std::set<std::uint32_t> storedHashes;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Match match("", seed);
    EXPECT_LE(match.view.width(), 80);
    EXPECT_LE(match.view.height(), 24);
    EXPECT_EQ(match.give(move(3, 4, 5)), "");
    EXPECT_TRUE(storedHashes.insert(match.model.hash() >> 32).second);
    EXPECT_TRUE(match.runUntil([&] { return stands(match, 3, {4, 5}); }, 400));
  }
}

TEST(Colony, HaulsAnOrderInSeveralTrips) {
  Match match(quietConfig());
  const BuildingId store = match.raise("stockpile", {2, 2});
  const BuildingId hall = match.first("hall");
  Stock tools{};
  tools[4] = 9;
  match.world().grant(hall, tools);
  ASSERT_EQ(match.give(haul("tools", 10, hall, store)), "");
  std::set<int> seen;
  EXPECT_TRUE(
      match.runUntil([&] { return *seen.insert(match.stockOf(store, "tools")).first == 10; }));
  EXPECT_THAT(seen, ElementsAre(0, 4, 8, 10));
  EXPECT_EQ(match.stockOf(hall, "tools"), 1);
}

TEST(Colony, BuildsAWorkshopThatOrdersItsInputsAndShipsItsProducts) {
  Match match(R"({"raidSize":0})");
  ASSERT_EQ(match.give(build("smithy", 12, 0)), "");
  EXPECT_TRUE(
      match.runUntil([&] { return match.stockOf(match.first("hall"), "tools") > 2; }, 6000));
  EXPECT_THAT(match.markers,
              testing::IsSupersetOf({"player 1: first delivery", "player 1: first building",
                                     "player 1: first product"}));
  EXPECT_THAT(match.markers, Contains("player 1: first delivery").Times(1));
}

TEST(Colony, AWorkerPlansAgainWhenAWallChangesItsWay) {
  Match match(quietConfig());
  sendAndWait(match, {0, 0});
  match.give(move(1, 10, 0));
  ASSERT_TRUE(match.runUntil([&] { return stands(match, 1, {2, 0}); }));
  match.raise("wall", {5, 0});
  match.step();
  EXPECT_THAT(match.world().stage.unread(),
              ElementsAre(testing::Field(&Message::topic, Topic::WayChanged)));
  match.step();
  EXPECT_EQ(match.unit(1).movement, "planning");
  EXPECT_TRUE(match.runUntil([&] { return stands(match, 1, {10, 0}); }, 60));
}

TEST(Colony, AWallWaitsForWhoeverStandsOnItsSite) {
  Match match(quietConfig(R"("hungerEvery":1000000)"));
  const UnitId guard = match.spawn("guard", {1, 1});
  match.send({move(guard.value, 1, 1), build("wall", 1, 1)});
  const BuildingId wall = match.first("wall");
  const auto state = [&] { return match.world().buildings.get(wall).state; };
  ASSERT_TRUE(match.runUntil([&] { return state() == BuildingState::Rising; }));
  match.run(100);
  EXPECT_TRUE(match.world().isOpen({1, 1}));
  match.give(move(guard.value, 3, 3));
  EXPECT_TRUE(match.runUntil([&] { return !match.world().isOpen({1, 1}); }, 20));
}

TEST(Colony, AWorkerEatsOrFleesAndThenResumesItsHaul) {
  for (const std::string_view interruption : {"eating", "fleeing"}) {
    Match match(quietConfig(R"("hungerEvery":1000000)"));
    ASSERT_TRUE(match.runUntil([&] { return match.unit(1).activity == "delivering"; }));
    const MapGoods load = match.unit(1).load;
    const BuildingId destination = match.world().units.get({1}).to;
    if (interruption == "eating") {
      match.world().units.edit({1}).hungryAt = 0;
    } else {
      match.world().stage.send({.topic = Topic::Attacked, .amount = 25, .to = 1});
    }
    ASSERT_TRUE(match.runUntil([&] { return match.unit(1).activity == interruption; }));
    ASSERT_TRUE(match.runUntil([&] { return match.unit(1).activity != interruption; }));
    EXPECT_EQ(match.unit(1).activity, "delivering");
    EXPECT_EQ(match.unit(1).load, load);
    EXPECT_EQ(match.world().units.get({1}).to, destination);
  }
}

TEST(Colony, AUnitStrikesWhileItWalks) {
  Match match(quietConfig());
  const UnitId guard = match.spawn("guard", {0, 0});
  match.spawn("brute", {0, 10});
  EXPECT_TRUE(match.runUntil([&] {
    const MapUnit unit = match.unit(guard.value);
    return unit.movement == "walking" && unit.action == "striking";
  }));
}

TEST(Colony, TwoUnitsThatStrikeTogetherBothFallWhicheverIsUpdatedFirst) {
  Match match(quietConfig(R"("units":{"guard":{"health":1},"raider":{"health":1}})"));
  const UnitId guard = match.spawn("guard", {0, 0});
  const UnitId raider = match.spawn("raider", {1, 0});
  match.world().stage.send({.topic = Topic::Hunt, .to = guard.value, .unit = raider});
  match.world().stage.send({.topic = Topic::Hunt, .to = raider.value, .unit = guard});
  ASSERT_TRUE(match.runUntil([&] { return !match.world().units.contains(raider); }, 20));
  EXPECT_FALSE(match.world().units.contains(guard));
}

TEST(Colony, RaidersArriveAndAreFoughtOff) {
  const auto log = std::make_shared<KeptLog>();
  Match match("", 1, log);
  const auto raided = [&] {
    return std::ranges::count(match.view.units(), 0, &MapUnit::owner) > 0;
  };
  ASSERT_TRUE(match.runUntil(raided));
  EXPECT_THAT(log->lines, Contains(HasSubstr("is raided at (")));
  EXPECT_TRUE(match.runUntil([&] { return !raided(); }));
  match.run(10'000);
  EXPECT_THAT(match.markers, Contains("player 1: first victory"));
}

TEST(Colony, AHallReplacesAFallenWorkerUnderANewId) {
  Match match(quietConfig());
  match.world().stage.send({.topic = Topic::Attacked, .amount = 100, .to = 1});
  EXPECT_TRUE(match.runUntil([&] { return match.world().units.contains({1'000'001}); }, 200));
  EXPECT_EQ(match.give(move(1, 4, 5)), "there is no unit 1");
}

TEST(Colony, ARaiderBattersThroughAWallAndSteals) {
  Match match(quietConfig(R"("units":{"worker":{"damage":0}})"));
  match.raise("palisade", {1, 0});
  match.raise("palisade", {0, 1});
  const UnitId raider = match.spawn("raider", {0, 0});
  ASSERT_TRUE(match.runUntil([&] { return !stands(match, raider.value, {0, 0}); }));
  EXPECT_NE(match.world().isOpen({1, 0}), match.world().isOpen({0, 1}));
  EXPECT_TRUE(match.runUntil([&] { return match.unit(raider.value).load.amount == 10; }));
}

TEST(Colony, ATrapRunsItsScriptOnStrangersOnly) {
  Match match(
      quietConfig(R"json("buildings":{"spikes":{"script":"hurt(health / 3); stun(50)"}})json"));
  match.raise("spikes", {1, 0});
  sendAndWait(match, {1, 0});
  sendAndWait(match, {0, 19});
  EXPECT_EQ(match.unit(1).health, 30);
  const UnitId raider = match.spawn("raider", {0, 0});
  ASSERT_TRUE(match.runUntil([&] { return match.unit(raider.value).movement == "stunned"; }, 20));
  match.run(45);
  EXPECT_EQ(match.unit(raider.value).health, 12);
  EXPECT_TRUE(stands(match, raider.value, {1, 0}));
}

TEST(Colony, AnAbilityTakesEffectInTheNextTickAndStopsAtItsBudget) {
  const auto log = std::make_shared<KeptLog>();
  Match match(quietConfig(R"("units":{"worker":{"ability":"hurt(4); while 1 { }"}})"), 1, log);
  const std::string cast = R"({"cast":{"unit":1,"target":1}})";
  EXPECT_EQ(match.give(cast), "");
  EXPECT_EQ(match.unit(1).health, 30);
  EXPECT_EQ(match.give(cast), "unit 1 is not ready");
  EXPECT_EQ(match.unit(1).health, 26);
  EXPECT_THAT(log->lines, ElementsAre(HasSubstr("past its budget")));
}

TEST(Colony, ReportsEachKindOfBrokenInvariant) {
  const auto brokenBy = [](const std::function<void(Match&)>& damage) {
    Match match(quietConfig(R"("units":{"worker":{"pace":100}})"));
    match.run(19);
    damage(match);
    StepOutput output;
    match.model.step({}, output);
    return output.brokenInvariant;
  };
  EXPECT_THAT(brokenBy([](Match& match) { ++match.world().buildings.edit({1}).stock[food]; }),
              HasSubstr("food is not conserved"));
  EXPECT_EQ(brokenBy([](Match& match) { match.raise("wall", match.world().cellOf(UnitId{1})); }),
            "unit 1 stands in a wall");
  EXPECT_THAT(brokenBy([](Match& match) {
                match.world().addOrder({.from = {1}, .to = {2}, .worker = {1}});
              }),
              HasSubstr("names a worker that does not hold it"));
}

TEST(ColonyAi, KeepsTheGameBusyForTwoHours) {
  Match match;
  match.addAi("builder", 1);
  match.addAi("aggressive", 2);
  for (int period = 0; period < 12; ++period) {
    const std::array<Score, 2> before = {match.world().scores[1], match.world().scores[2]};
    match.run(10 * 60 * 20);
    for (const Seat seat : {1, 2}) {
      for (const Deed deed : {Deed::Delivered, Deed::Built, Deed::Crafted}) {
        const int index = static_cast<int>(deed);
        EXPECT_GT(match.world().scores[seat][index], before[seat - 1][index])
            << "period " << period << ", seat " << int{seat} << ", deed " << index;
      }
    }
  }
}

TEST(ColonyAi, TheRestlessOneGivesEveryKindOfCommandAndChangesNothingByProposing) {
  Match match;
  match.addAi("restless", 1);
  const Schema schema = match.model.info().commandSchema;
  std::set<std::string> accepted;
  for (int tick = 0; tick < 5000; ++tick) {
    const std::uint64_t before = match.model.hash();
    const auto commands = match.propose();
    ASSERT_EQ(match.model.hash(), before);
    match.step(commands);
    for (std::uint32_t index = 0; index < commands.size(); ++index) {
      if (std::ranges::count(match.output.rejections, index, &Rejection::command) > 0) continue;
      accepted.insert(schema.kindOf(commands[index].payload));
    }
  }
  EXPECT_THAT(accepted,
              ElementsAre("attack", "batch", "build", "cancel", "cast", "chat", "demolish", "haul",
                          "load", "march", "move", "recruit", "redo", "save", "undo"));
}

TEST(ColonyAi, SuggestsAStyleForAMisspeltOne) {
  EXPECT_THAT(test::messageOf([] { Match().addAi("bulder", 1); }),
              HasSubstr("did you mean \"builder\"?"));
}

}  // namespace
}  // namespace replay::colony
