#include "container/record_kinds.h"

#include <gmock/gmock.h>

#include "container/clip_start.h"
#include "fixtures/random_replay.h"

namespace replay::test {
namespace {

// The tests of formats and edits reach a kind only if random replays have it. History has to
// fit a state, so it has tests of its own.
TEST(RecordKinds, RandomReplaysHaveEveryKindButHistory) {
  RecordCounts counts;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    for (TickBuffer& tick : randomReplay(seed, 200).ticks) counts.add(tick.record());
  }
  forEachKind<kind::History>([&](auto each) { EXPECT_GT(counts.of(each), 0) << each.facts.name; });
}

TEST(RecordKinds, DroppingWhatTheGameGaveKeepsAllThatIsAuthored) {
  for (TickBuffer& original : randomReplay(1, 300).ticks) {
    TickBuffer edited = original;
    const bool dropped = edited.dropDerived();
    const TickRecord& before = original.record();
    const TickRecord& after = edited.record();
    EXPECT_EQ(dropped, describe(before) != describe(after));
    EXPECT_EQ(after.commands.size(), before.commands.size());
    forEachKind([&]<typename Kind>(Kind each) {
      const auto derived = std::ranges::count_if(each.in(before), isDerived<Kind>);
      EXPECT_EQ(std::ssize(each.in(after)), std::ssize(each.in(before)) - derived);
      EXPECT_TRUE(std::ranges::none_of(each.in(after), isDerived<Kind>));
    });
  }
}

TEST(StartClip, TheFirstTickGetsAWholeViewHoweverOftenItIsRead) {
  const Keyframe keyframe{Buffer(100, 1)};
  Buffer view = keyframe.save;
  HistoryEncoder history((Schema()));
  const Buffer whole = toBuffer(history.add(view));
  view[50] = 2;
  const Buffer patch = toBuffer(history.add(view));
  const std::vector<std::string> sources = {"early", "late"};

  Header header{.startUnknown = true, .sources = {"early"}};
  ClipMender mend = startClip(
      header, CutPoint::after({.tick = {9}, .keyframe = &keyframe, .history = whole}, sources));
  EXPECT_EQ(header, (Header{.firstTick = {10}, .startState = keyframe.save, .sources = sources}));
  for (int reading = 0; reading < 2; ++reading) {
    ViewTracker views;
    views.add(mend({.tick = {10}, .history = patch}));
    EXPECT_EQ(toBuffer(views.view().value_or(Bytes())), view);
  }
}

}  // namespace
}  // namespace replay::test
