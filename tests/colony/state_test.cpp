#include <gmock/gmock.h>

#include <map>

#include "match.h"
#include "support/errors.h"

namespace replay::colony {
namespace {

using testing::HasSubstr;

constexpr const char* eventful = R"({"raidEvery":300,"hungerEvery":300,"workers":16,
    "buildings":{"wall":{"work":1,"cost":{}},"palisade":{"cost":{}}}})";

void seatAis(Match& match, std::uint64_t seed) {
  match.addAi("builder", 1, seed);
  match.addAi(seed % 2 == 0 ? "restless" : "aggressive", 2, seed);
}

// A model that has just loaded hashes from scratch, so this checks the incremental hash too.
TEST(State, SavedAtEveryTickAndLoadedAfreshGoesOnAsTheStraightRunDoes) {
  int waysChanged = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Match straight(eventful, seed);
    seatAis(straight, seed);
    gameplay::Random random{seed};
    Buffer save = straight.save();
    for (int tick = 0; tick < 800; ++tick) {
      Match fresh(eventful, 999);
      ASSERT_TRUE(fresh.model.load(save));
      ASSERT_EQ(fresh.model.hash(), straight.model.hash()) << "seed " << seed << ", tick " << tick;
      std::vector<Command> commands = straight.propose();
      const int x = random.between(10, 28);
      const Cell busy = cellAt(x, random.between(8, 10));
      const BuildingId there = straight.world().buildingAt(busy);
      const Buffer walling = straight.model.info().commandSchema.fromJson(
          there ? demolish(there) : build("wall", busy.x, busy.y));
      if (tick % 10 == 0) commands.push_back({0, walling});
      straight.step(commands);
      fresh.step(commands);
      save = fresh.save();
      ASSERT_TRUE(save == straight.save()) << "seed " << seed << ", tick " << tick;
      ASSERT_EQ(fresh.output.rejections, straight.output.rejections);
      ASSERT_EQ(fresh.output.markers, straight.output.markers);
      waysChanged += static_cast<int>(
          std::ranges::count(straight.world().stage.unread(), Topic::WayChanged, &Message::topic));
    }
  }
  EXPECT_GT(waysChanged, 10);
}

TEST(State, WrittenInPlaceHasTheBytesOfASave) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Match match(eventful, seed);
    seatAis(match, seed);
    gameplay::Random random{seed};
    Buffer spare;
    for (int tick = 0; tick < 1500; ++tick) {
      if (!random.oneIn(10)) {
        ASSERT_TRUE(toBuffer(match.model.saveIn(spare).value()) == match.save())
            << "seed " << seed << ", tick " << tick;
      }
      if (random.oneIn(100)) {
        match.give(slotCommand(random.oneIn(3) ? "load" : "save", random.oneIn(2) ? "a" : "b"));
      } else {
        match.step(match.propose());
      }
    }
  }
}

TEST(State, WithAnyByteChangedIsRefusedOrRunsAndHashesByItsView) {
  Match match(eventful);
  seatAis(match, 1);
  match.run(400);
  ASSERT_TRUE(match.runUntil([&] { return !match.world().stage.unread().empty(); }));
  const Buffer original = match.save();
  const std::uint64_t originalHash = match.model.hash();
  Match other(eventful);
  gameplay::Random random{1};
  std::size_t refused = 0;
  for (std::size_t place = 0; place < original.size(); ++place) {
    Buffer changed = original;
    changed[place] ^= 1 << random.below(random.oneIn(2) ? 2 : 8);
    try {
      ASSERT_TRUE(other.model.load(changed));
    } catch (const Error&) {
      ++refused;
      continue;
    }
    ASSERT_EQ(other.model.hash() == originalHash, other.save() == original) << "byte " << place;
    other.send({undo, undo, redo});
    other.run(20);
  }
  EXPECT_GT(refused, original.size() / 10);
  EXPECT_LT(refused, original.size());
}

TEST(State, ThatIsUnsoundIsRefusedByPlaceAndLeavesTheGameAsItWas) {
  Match match;
  match.give(slotCommand("save", "a"));
  const Buffer before = match.save();
  const Schema schema = match.model.info().stateSchema;
  const auto refusalOf = [&](std::string_view was, std::string_view now) {
    std::string json = schema.toJson(before);
    json.replace(json.find(was), was.size(), now);
    return test::messageOf([&] { (void)match.model.load(schema.fromJson(json)); });
  };
  EXPECT_THAT(refusalOf(R"("kind":"worker")", R"("kind":"dragon")"),
              HasSubstr("workers[id=1]: \"dragon\" is unknown"));
  EXPECT_THAT(refusalOf(R"("mind":")", R"("mind":"alive )"), HasSubstr("\"alive\" is unknown"));
  EXPECT_THAT(refusalOf(R"("goalX":)", R"("goalX":-)"), HasSubstr("off the map"));
  EXPECT_THAT(refusalOf(R"("made":)", R"("made":1)"), HasSubstr("is not conserved"));
  EXPECT_THAT(refusalOf(R"("camps":2)", R"("camps":60000)"), HasSubstr("number of camps"));
  EXPECT_THAT(refusalOf(R"("name":"a")", R"("name":"../a")"), HasSubstr("a slot's name"));
  for (std::size_t size = 0; size < before.size(); size += 61) {
    EXPECT_THROW((void)match.model.load(Bytes(before).first(size)), Error);
  }
  EXPECT_EQ(match.save(), before);
}

// A change to the game changes this hash. Update it, and bless the sample replays too.
TEST(State, HashesAlikeOnEveryCompilerAndProcessor) {
  Match match(eventful, 2);
  seatAis(match, 2);
  match.run(3000);
  EXPECT_EQ(match.model.hash(), 10170846093977604729U);
}

TEST(State, DoesNotDependOnTheReplaysTickNumbers) {
  Match match;
  Match shifted;
  for (Tick tick{-50}; tick.value < 50; ++tick) {
    match.step();
    shifted.model.step({tick}, shifted.output);
  }
  EXPECT_EQ(shifted.save(), match.save());
}

TEST(Slots, ALoadTurnsTheWorldBackAndLeavesTheSlotsAlone) {
  Match match;
  match.give(slotCommand("save", "early"));
  const auto early = match.view.units();
  match.run(200);
  match.give(slotCommand("save", "late"));
  const auto late = match.view.units();
  ASSERT_EQ(match.give(slotCommand("load", "early")), "");
  EXPECT_EQ(match.view.units(), early);

  Match sought;
  ASSERT_TRUE(sought.model.load(match.save()));
  ASSERT_EQ(sought.give(slotCommand("load", "late")), "");
  EXPECT_EQ(sought.view.units(), late);
}

TEST(Slots, AreSavedAtTheEndOfTheTickAndBeforeALoad) {
  Match match(quietConfig());
  match.give(slotCommand("save", "bare"));
  ASSERT_EQ(
      match.send({slotCommand("load", "bare"), slotCommand("save", "walled"), build("wall", 1, 1)}),
      "");
  EXPECT_FALSE(match.first("wall"));
  match.give(slotCommand("load", "walled"));
  EXPECT_TRUE(match.first("wall"));
}

TEST(Slots, AreFewAndHoldNoOtherSlots) {
  Match match;
  for (const char* name : {"a", "b", "c", "d"}) match.give(slotCommand("save", name));
  EXPECT_THAT(match.give(slotCommand("save", "e")), HasSubstr("all 4 slots are in use"));
  ASSERT_EQ(match.give(slotCommand("save", "a")), "");
  ASSERT_EQ(match.output.savedGames.size(), 1U);
  EXPECT_EQ(match.output.savedGames[0].slot, "a");

  Match other(R"({"workers":200,"players":1})", 5);
  ASSERT_TRUE(other.model.load(match.output.savedGames[0].save));
  EXPECT_TRUE(other.model.slots().saves().empty());
  match.run(300);
  other.run(300);
  EXPECT_EQ(other.view.units(), match.view.units());
}

template <typename View>
class Retained {
 public:
  void update(bool reset, const std::vector<std::uint32_t>& gone, const std::vector<View>& fresh) {
    if (reset) views_.clear();
    for (const std::uint32_t id : gone) views_.erase(id);
    for (const View& view : fresh) views_[view.id] = view;
  }
  [[nodiscard]] bool shows(const std::vector<View>& views) const {
    return std::ranges::equal(views_, views, {}, [](const auto& entry) { return entry.second; });
  }

 private:
  std::map<std::uint32_t, View> views_;
};

TEST(ChangeFeed, BuildsTheSameViewAsTheObjectsDoAlsoAcrossALoad) {
  Match match(eventful);
  seatAis(match, 1);
  Retained<MapUnit> units;
  Retained<MapBuilding> buildings;
  const Buffer founding = match.save();
  int resets = 0;
  std::size_t fed = 0;
  std::size_t shown = 0;
  for (int tick = 0; tick < 3000; ++tick) {
    const MapChanges changes = match.view.changes();
    units.update(changes.reset, changes.goneUnits, changes.units);
    buildings.update(changes.reset, changes.goneBuildings, changes.buildings);
    ASSERT_TRUE(units.shows(match.view.units())) << "tick " << tick;
    ASSERT_TRUE(buildings.shows(match.view.buildings())) << "tick " << tick;
    resets += changes.reset ? 1 : 0;
    fed += changes.units.size() + changes.buildings.size();
    shown += match.world().units.size() + match.world().buildings.size();
    if (tick == 500 || tick == 1500) {
      match.give(slotCommand(tick == 500 ? "save" : "load", "a"));
    } else if (tick == 2500) {
      ASSERT_TRUE(match.model.load(founding));
    } else {
      match.run(1);
    }
  }
  EXPECT_EQ(resets, 3);
  EXPECT_LT(fed, shown / 2);
}

}  // namespace
}  // namespace replay::colony
