#include "replay/diff.h"

#include <gmock/gmock.h>

#include "container/hashes.h"
#include "fixtures/counter.h"
#include "fixtures/random_replay.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using ::testing::ElementsAre;

ReplayDiff diffOf(const WholeReplay& a, const WholeReplay& b, Model* model = nullptr) {
  const Buffer fileA = a.toRply();
  const Buffer fileB = b.toRply(Compression::Max);
  Reader readerA = readerOf(fileA);
  Reader readerB = readerOf(fileB);
  ReplayDiff diff = replay::diff(readerA, readerB);
  if (model != nullptr) findExactFields(diff, readerA, readerB, *model, {});
  return diff;
}

WholeReplay oneTickOf(const std::vector<std::string>& commands) {
  WholeReplay replay{.header = {.model = Counter().info(), .sources = {"p1"}}};
  TickBuffer& tick = replay.addTick();
  for (const std::string& command : commands) tick.addCommand(0, asBytes(command));
  return replay;
}

WholeReplay withExtraCommandAt(std::int64_t when) {
  Counter model;
  WholeReplay replay = recordCounter(30);
  replay.ticks[when].addCommand(0, asBytes("100"));
  model.start(replay.header.seed, "");
  for (TickBuffer& tick : replay.ticks) {
    StepOutput output;
    model.step({tick.tick, tick.record().commands}, output);
    tick.clearHashes();
    addDefaultHash(tick, {model.hash()}, 2);
    if (tick.keyframe) tick.keyframe->save = model.save().value_or(Buffer());
  }
  return replay;
}

TEST(Diff, IgnoresEncoding) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    EXPECT_TRUE(diffOf(randomReplay(seed, 60), randomReplay(seed, 60)).equal()) << seed;
  }
  EXPECT_TRUE(
      diffOf(recordCounter(30), recordCounter(30, {.hashBits = 8, .hashInterval = 4})).equal());
  EXPECT_TRUE(diffOf(oneTickOf({R"({"a":1,"b":2})"}), oneTickOf({R"({"b":2.0, "a":1})"})).equal());
}

TEST(Diff, ComparesOnlyTheStatesOfAJsonAndAPackedReplay) {
  const auto replayOf = [](const Schema& schema, std::uint64_t hash, std::string_view state) {
    WholeReplay replay = oneTickOf({});
    replay.header.model.stateSchema = schema;
    addDefaultHash(replay.ticks[0], {hash}, wholeHashBytes);
    replay.ticks[0].keyframe = Keyframe{toBuffer(asBytes(state))};
    return replay;
  };
  const WholeReplay json = replayOf(Schema::json(), 1, "[1]");
  EXPECT_FALSE(diffOf(json, replayOf(Schema::packed(), 2, "[1]")).firstStateTick);
  EXPECT_TRUE(diffOf(json, replayOf(Schema::packed(), 2, "[2]")).firstStateTick);
  EXPECT_TRUE(diffOf(json, replayOf(Schema::json(), 2, "[1]")).firstStateTick);
}

TEST(Diff, NoticesEverySortOfChange) {
  const std::vector<std::function<void(WholeReplay&)>> changes = {
      [](WholeReplay& replay) { replay.header.seed = 6; },
      [](WholeReplay& replay) { replay.header.config = "{\"a\":1}"; },
      [](WholeReplay& replay) { replay.header.metadata["map"] = "delta"; },
      [](WholeReplay& replay) { replay.header.model.version = "2"; },
      [](WholeReplay& replay) { replay.header.startState = Buffer{1}; },
      [](WholeReplay& replay) { replay.addTick(); },
      [](WholeReplay& replay) { replay.ticks[0].joined = {"p2"}; },
      [](WholeReplay& replay) { replay.ticks[7].rejections.clear(); },
      [](WholeReplay& replay) { replay.ticks[14].markers.clear(); },
      [](WholeReplay& replay) { replay.ticks[3].microseconds = 5; },
      [](WholeReplay& replay) {
        replaceHash(replay.ticks[19], {{}, Buffer{1, 2}});
      },
      [](WholeReplay& replay) { replay.ticks[9].keyframe = {toBuffer(asBytes("{}"))}; },
      [](WholeReplay& replay) {
        replay.ending.attachments.push_back({"tail", {}});
      },
  };
  for (std::size_t index = 0; index < changes.size(); ++index) {
    WholeReplay changed = recordCounter(20);
    changes[index](changed);
    EXPECT_FALSE(diffOf(recordCounter(20), changed).equal()) << index;
  }
}

TEST(Diff, OneInsertedCommandIsOneDifference) {
  const ReplayDiff diff =
      diffOf(oneTickOf({"1", "2", "3", "4"}), oneTickOf({"1", "9", "2", "3", "4"}));
  ASSERT_EQ(diff.commands.total, 1);
  EXPECT_FALSE(diff.commands.listed[0].a);
  EXPECT_EQ(diff.commands.listed[0].b.value_or(ShownCommand()).json, "9");
}

TEST(Diff, OrderInsideATickCounts) {
  EXPECT_EQ(diffOf(oneTickOf({"1", "2"}), oneTickOf({"2", "1"})).firstCommandTick, Tick{0});
}

TEST(Diff, NamesTheFieldOfAChangedCommand) {
  const ReplayDiff diff = diffOf(oneTickOf({R"({"type":"go","to":{"x":1}})"}),
                                 oneTickOf({R"({"type":"go","to":{"x":2}})"}));
  EXPECT_THAT(diff.commands.listed.at(0).fields.listed,
              ElementsAre(FieldDifference{"to.x", "1", "2"}));
}

TEST(Diff, ShowsFieldsAtTheNextKeyframeOrWithAModelAtTheExactTick) {
  const ReplayDiff stored = diffOf(recordCounter(30), withExtraCommandAt(13));
  EXPECT_EQ(stored.firstCommandTick, Tick{13});
  EXPECT_EQ(stored.firstStateTick, Tick{13});
  EXPECT_EQ(stored.cause, SplitCause::Inputs);
  EXPECT_EQ(stored.fieldsTick, Tick{19});

  Counter model;
  const ReplayDiff exact = diffOf(recordCounter(30), withExtraCommandAt(13), &model);
  EXPECT_EQ(exact.fieldsTick, Tick{13});
  EXPECT_THAT(exact.fields.listed, ElementsAre(FieldDifference{"total", "35", "135"}));
}

TEST(Diff, BlamesTheSimulationForTheSameInputsWithAnotherResult) {
  Counter model;
  model.slipsAt = Tick{12};
  const WholeReplay slipped = recordCounter(30, {.keyframeInterval = 10}, model);
  const ReplayDiff diff = diffOf(recordCounter(30), slipped);
  EXPECT_EQ(diff.cause, SplitCause::Simulation);
  EXPECT_EQ(diff.firstCommandTick, std::nullopt);
  EXPECT_EQ(diff.lastAgreeingTick, Tick{11});
  // No one model reproduces both, so neither's re-simulated state may be shown as its own.
  EXPECT_EQ(errorOf([&] { diffOf(recordCounter(30), slipped, &model); }).code(),
            ErrorCode::Diverged);
}

}  // namespace
}  // namespace replay::test
