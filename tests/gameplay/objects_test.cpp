#include <gmock/gmock.h>

#include <set>

#include "gameplay/actor.h"
#include "gameplay/history.h"
#include "gameplay/pool.h"
#include "gameplay/state_machine.h"

namespace replay::gameplay {
namespace {

using testing::ElementsAre;
using Things = Pool<std::uint32_t, std::uint16_t>;

TEST(Pool, NoticesAStaleIdWhenItsSlotIsUsedAgain) {
  Things things(4);
  const auto first = things.create(10, 1);
  things.destroy(first);
  const auto second = things.create(20, 2);
  EXPECT_EQ(second.slot(), first.slot());
  EXPECT_EQ(things.find(first), nullptr);
  EXPECT_EQ(things.get(second), 20U);
  EXPECT_FALSE(things.contains({}));
  EXPECT_FALSE(things.contains({0xffffffff}));
}

TEST(Pool, SkipsNobodyWhenObjectsComeAndGoDuringAVisit) {
  Things things(8);
  for (std::uint32_t value = 1; value <= 5; ++value) things.create(value, 0);
  std::vector<std::uint32_t> visited;
  things.forEach([&](Things::Key id) {
    visited.push_back(things.get(id));
    if (things.get(id) != 2) return;
    things.destroy(id);
    things.destroy({1});
    things.create(9, 0);
  });
  EXPECT_THAT(visited, ElementsAre(1, 2, 3, 4, 5));
}

TEST(Pool, HashesAndHandsOutIdsLikeOneRestoredFromItsContents) {
  Random random{1};
  Things things(100);
  std::set<std::uint64_t> hashes;
  for (std::uint32_t turn = 1; turn <= 600; ++turn) {
    const auto ids = things.sortedIds();
    if (ids.empty() || (things.room() > 1 && random.oneIn(2))) {
      things.create(turn, 0);
    } else if (random.oneIn(2)) {
      things.destroy(random.pick(ids));
    } else {
      things.edit<std::uint16_t>(random.pick(ids)) = turn;
    }
    Things copy(100);
    ASSERT_TRUE(copy.restore(things.sortedIds(), things.freeIds()));
    things.forEach([&](Things::Key id) {
      copy.edit(id) = things.get(id);
      copy.edit<std::uint16_t>(id) = things.get<std::uint16_t>(id);
    });
    ASSERT_EQ(copy.hash(), things.hash());
    ASSERT_TRUE(hashes.insert(things.hash()).second);
    const auto free = things.freeIds();
    ASSERT_EQ(copy.create(0, 0).value, free.empty() ? things.slots() : free.front().value);
  }
}

TEST(Pool, RefusesToRestoreIdsThatRepeatOrLeaveAGap) {
  using Ids = std::vector<Things::Key>;
  for (const Ids& ids : {Ids{{1}, {1'000'001}}, Ids{{2}}, Ids{{0}}, Ids{{1}, {2}, {3}}}) {
    EXPECT_FALSE(Things(2).restore(ids, {}));
  }
}

TEST(Pool, ReportsOnlyThisTicksChanges) {
  Things things(4);
  const auto edited = things.create(1, 0);
  const auto untouched = things.create(2, 0);
  const auto destroyed = things.create(3, 0);
  things.beginTick();
  things.edit<std::uint16_t>(edited) = 5;
  things.destroy(destroyed);
  EXPECT_TRUE(things.changed(edited));
  EXPECT_FALSE(things.changed(untouched));
  EXPECT_THAT(things.destroyed(), ElementsAre(destroyed));
  things.beginTick();
  EXPECT_FALSE(things.changed(edited));
  EXPECT_TRUE(things.destroyed().empty());
}

TEST(Stage, DeliversAMessageInTheNextTickOnly) {
  Stage<int, int> stage(4);
  Actor<int, int> actor(stage);
  const auto first = stage.beginTick();
  actor.send(7);
  actor.send(8);
  EXPECT_TRUE(first.empty());
  EXPECT_THAT(stage.beginTick(), ElementsAre(7, 8));
  EXPECT_TRUE(stage.beginTick().empty());
}

TEST(Random, GivesTheSameNumbersEverywhere) {
  Random random{0};
  EXPECT_EQ(random.next(), 0xe220a8397b1dcdafU);
  std::set<int> drawn;
  for (int draw = 0; draw < 100; ++draw) drawn.insert(random.between(-1, 2));
  EXPECT_THAT(drawn, ElementsAre(-1, 0, 1, 2));
}

TEST(History, ForgetsTheOldestLevelsWhenItIsFull) {
  EditStack<int> stack(3, 5);
  for (const int edit : {1, 2, 3, 4}) stack.push(std::array{edit});
  EXPECT_THAT(stack.edits(), ElementsAre(2, 3, 4));
  stack.push(std::array{5, 6, 7, 8});
  EXPECT_THAT(stack.edits(), ElementsAre(4, 5, 6, 7, 8));
  stack.pop();
  EXPECT_THAT(stack.top(), ElementsAre(4));
}

enum class Mood : std::uint8_t { Calm, Cross, Awake };

TEST(StateChart, OffersAMessageToTheParentUnlessTheChildKeepsIt) {
  using Chart = StateChart<Mood, std::string, int>;
  const auto update = [](std::string&) {};
  const std::array<Chart::Row, 3> rows = {{
      {"calm", Mood::Awake, update},
      {"cross", Mood::Awake, update,
       [](std::string& heard, const int& message) { return heard += "cross ", message == 1; }},
      {"awake",
       {},
       nullptr,
       [](std::string& heard, const int&) { return heard += "awake ", true; }},
  }};
  const Chart chart(rows);
  std::string heard;
  chart.deliver(Mood::Calm, heard, 1);
  chart.deliver(Mood::Cross, heard, 1);
  chart.deliver(Mood::Cross, heard, 2);
  EXPECT_EQ(heard, "awake cross cross awake ");
  EXPECT_EQ(chart.find("cross"), Mood::Cross);
  EXPECT_EQ(chart.find("awake"), std::nullopt);
}

TEST(StateStack, ResumesWhatWasInterruptedAndLeavesNoTrace) {
  StateStack<Mood> stack(Mood::Cross);
  const std::uint64_t before = hashOf(stack, 0);
  stack.push(Mood::Awake);
  EXPECT_THAT(stack.states(), ElementsAre(Mood::Cross, Mood::Awake));
  stack.pop(Mood::Calm);
  EXPECT_EQ(hashOf(stack, 0), before);
  stack.pop(Mood::Calm);
  EXPECT_THAT(stack.states(), ElementsAre(Mood::Calm));
}

}  // namespace
}  // namespace replay::gameplay
