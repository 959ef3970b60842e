#include <gtest/gtest.h>

#include "gameplay/random.h"
#include "gameplay/routes.h"
#include "gameplay/spatial_grid.h"

namespace replay::gameplay {
namespace {

constexpr Extent map = {18, 11};

Cell drawCell(Random& random) {
  const int x = random.between(0, map.width - 1);
  return cellAt(x, random.between(0, map.height - 1));
}

TEST(Routes, LeadRoundAWallAndGiveUpWhenItCloses) {
  Routes routes({3, 3}, {3, 3}, 4);
  Routes::Trail trail;
  routes.setBlocked({1, 0}, true);
  routes.setBlocked({1, 1}, true);
  EXPECT_EQ(routes.stepsBetween({0, 0}, {2, 0}), 6);
  EXPECT_EQ(routes.nextStep({0, 0}, {2, 0}, trail), (Cell{0, 1}));
  routes.setBlocked({1, 2}, true);
  EXPECT_EQ(routes.stepsBetween({0, 0}, {2, 0}), std::nullopt);
  EXPECT_EQ(routes.nextStep({0, 0}, {2, 0}, trail), (Cell{0, 0}));
}

TEST(Routes, AnswerAsAFreshInstanceDoesWhateverIsCached) {
  Random random{2};
  constexpr Extent reach = {6, 4};
  Routes cached(map, reach, 3);
  std::array<Cell, 4> goals;
  for (Cell& goal : goals) goal = drawCell(random);
  Routes::Trail trail;
  Cell walker = drawCell(random);
  for (int turn = 0; turn < 1500; ++turn) {
    const Cell changed = drawCell(random);
    cached.setBlocked(changed, random.oneIn(4));
    Routes fresh(map, reach, 1);
    const Cell goal = random.pick(goals);
    const auto forEachCell = [](auto visit) {
      for (int cell = 0; cell < map.width * map.height; ++cell) {
        visit(cellAt(cell % map.width, cell / map.width));
      }
    };
    forEachCell([&](Cell cell) { fresh.setBlocked(cell, cached.blocked(cell)); });
    forEachCell([&](Cell cell) {
      ASSERT_EQ(cached.stepsBetween(cell, goal), fresh.stepsBetween(cell, goal));
    });
    for (int step = 0; step < 3; ++step) {
      Routes::Trail unused;
      const Cell expected = fresh.nextStep(walker, goal, unused);
      const Cell next = cached.nextStep(walker, goal, trail);
      ASSERT_EQ(next, expected);
      walker = next == walker ? drawCell(random) : next;
    }
    ASSERT_FALSE(HasFailure()) << "turn " << turn;
  }
}

TEST(Routes, AreRecomputedOnlyWhenAChangeAltersADistance) {
  Routes routes(map, map, 4);
  EXPECT_EQ(routes.stepsBetween({9, 0}, {0, 0}), 9);
  routes.setBlocked({5, 5}, true);
  EXPECT_EQ(routes.stepsBetween({9, 0}, {0, 0}), 9);
  EXPECT_EQ(routes.fieldsComputed(), 1U);
  routes.setBlocked({5, 0}, true);
  EXPECT_EQ(routes.stepsBetween({9, 0}, {0, 0}), 11);
  EXPECT_EQ(routes.fieldsComputed(), 2U);
}

TEST(SpatialGrid, FindsWhatASearchOfEverythingFinds) {
  Random random{3};
  std::array<Cell, 25> cells;
  SpatialGrid grid(map, 2, cells.size());
  for (std::uint32_t slot = 1; slot < cells.size(); ++slot) {
    grid.insert(slot, cells[slot] = drawCell(random));
  }
  const auto cellOf = [&](std::uint32_t slot) { return cells[slot]; };
  const auto accept = [](std::uint32_t slot) { return slot % 3 != 0; };
  for (int turn = 0; turn < 2000; ++turn) {
    const std::uint32_t moved = random.between(1, cells.size() - 1);
    const Cell to = drawCell(random);
    grid.move(moved, std::exchange(cells[moved], to), to);

    const Cell centre = drawCell(random);
    const int radius = random.between(0, 8);
    std::uint32_t expected = 0;
    for (int least = radius, slot = cells.size() - 1; slot > 0; --slot) {
      if (!accept(slot) || distance(centre, cells[slot]) > least) continue;
      least = distance(centre, cells[slot]);
      expected = slot;
    }
    ASSERT_EQ(grid.nearest(centre, radius, cellOf, accept), expected) << "turn " << turn;
  }
}

}  // namespace
}  // namespace replay::gameplay
