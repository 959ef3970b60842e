#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "replay/diff.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

struct Order {
  std::int64_t tick;
  SourceId source;
  std::uint64_t value;
};

Buffer replayOf(std::vector<Order> orders, std::int64_t ticks) {
  std::ranges::stable_sort(orders, {}, &Order::tick);
  WholeReplay replay{{.model = {.commandSchema = Schema::json()}, .sources = {"p1", "p2"}}};
  for (auto order = orders.begin(); std::ssize(replay.ticks) < ticks;) {
    TickBuffer& tick = replay.addTick();
    for (; order != orders.end() && order->tick == tick.tick.value; ++order)
      tick.addCommand(order->source, asBytes(std::to_string(order->value)));
  }
  return replay.toRply();
}

/// Each difference, as `shift ticks/commands` or `tick`.
std::vector<std::string> differences(const std::vector<Order>& a, const std::vector<Order>& b,
                                     std::int64_t ticks) {
  const Buffer fileA = replayOf(a, ticks);
  const Buffer fileB = replayOf(b, ticks);
  Reader readerA = readerOf(fileA);
  Reader readerB = readerOf(fileB);
  const ReplayDiff result = diff(readerA, readerB);
  EXPECT_EQ(result.commands.total, result.commands.listed.size());
  std::vector<std::string> texts;
  for (const CommandDifference& each : result.commands.listed) {
    const Tick tick = (each.a ? each.a : each.b).value_or(ShownCommand()).tick;
    texts.push_back(each.shift != 0 ? fmt::format("shift {}/{}", each.shift, each.shiftedCommands)
                                    : std::to_string(tick.value));
  }
  return texts;
}

std::vector<Order> evenOrders(std::int64_t count, std::int64_t spacing) {
  std::mt19937 random(1);
  std::vector<Order> orders;
  orders.reserve(static_cast<std::size_t>(count));
  for (std::int64_t index = 0; index < count; ++index)
    orders.push_back({index * spacing, static_cast<SourceId>(index % 2), random() % 1000});
  return orders;
}

using testing::ElementsAre;

TEST(Shift, OfOneCommandOrOneSourceOrAStretchIsOneDifference) {
  const std::vector<Order> a = evenOrders(40, 10);
  std::vector<Order> b = a;
  b[7].tick += 2;
  EXPECT_THAT(differences(a, b, 500), ElementsAre("shift 2/1"));
  b = a;
  for (Order& order : b) order.tick += order.source == 1 ? 20 : 0;
  EXPECT_THAT(differences(a, b, 500), ElementsAre("shift 20/20"));
  b = a;
  for (Order& order : std::span(b).subspan(10, 10)) order.tick -= 3;
  EXPECT_THAT(differences(a, b, 500), ElementsAre("shift -3/10"));
}

TEST(Shift, HidesNoOtherDifference) {
  const std::vector<Order> a = evenOrders(40, 10);
  std::vector<Order> b = a;
  b[2].value += 1;
  for (Order& order : std::span(b).subspan(10)) order.tick += 10;
  b.erase(b.begin() + 20);
  // The last command is pushed past the end.
  EXPECT_THAT(differences(a, b, 400), ElementsAre("20", "shift 10/28", "200", "390"));
}

TEST(Shift, IsNotSeenWhereAHeldInputChangesForOneTick) {
  std::vector<Order> a;
  a.reserve(50);
  for (std::int64_t tick = 0; tick < 50; ++tick) a.push_back({tick, 0, tick < 25 ? 1U : 2U});
  std::vector<Order> b = a;
  b[10].value = 2;
  b[25].value = 1;
  EXPECT_THAT(differences(a, b, 50), ElementsAre("10", "25"));
}

TEST(Shift, LongerThanWhatIsHeldInMemoryIsStillOne) {
  const std::vector<Order> a = evenOrders(150'000, 1);
  std::vector<Order> b = a;
  for (Order& order : b) order.tick += 101;
  EXPECT_THAT(differences(a, b, 150'200), ElementsAre("shift 101/150000"));
}

}  // namespace
}  // namespace replay::test
