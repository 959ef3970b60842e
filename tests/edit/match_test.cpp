#include <gmock/gmock.h>

#include <deque>

#include "edit/ask_game.h"
#include "edit/diff_text.h"
#include "fixtures/counter.h"
#include "fixtures/random_replay.h"

namespace replay::test {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using Groups = std::vector<std::vector<std::size_t>>;

struct PeerFiles {
  explicit PeerFiles(const std::vector<WholeReplay>& replays) {
    for (const WholeReplay& replay : replays)
      readers.push_back(&opened.emplace_back(readerOf(files.emplace_back(replay.toRply()))));
  }

  std::deque<Buffer> files;
  std::deque<Reader> opened;
  std::vector<RecordReader*> readers;
};

MatchDiff matchOf(const std::vector<WholeReplay>& replays, bool asksGame = false) {
  const PeerFiles peers(replays);
  MatchDiff match = diffMatch(peers.readers);
  if (asksGame)
    askGame(match, peers.readers, {{"counter", [] { return std::make_unique<Counter>(); }}});
  return match;
}

PairDiff pairOf(const WholeReplay& a, const WholeReplay& b) {
  const PeerFiles peers({a, b});
  return diffPair(*peers.readers[0], *peers.readers[1]);
}

WholeReplay sound() { return recordCounter(40); }

WholeReplay slippedAt(std::int64_t tick,
                      const RecorderOptions& options = {.keyframeInterval = 10}) {
  Counter game;
  game.slipsAt = Tick{tick};
  return recordCounter(40, options, game);
}

WholeReplay partOf(WholeReplay replay, std::int64_t first, std::int64_t end) {
  replay.ticks.erase(replay.ticks.begin() + end, replay.ticks.end());
  replay.ticks.erase(replay.ticks.begin(), replay.ticks.begin() + first);
  replay.header.firstTick = {first};
  replay.header.startUnknown = first > 0;
  if (first > 0) replay.header.sources = {"p1"};
  return replay;
}

TEST(MatchDiff, WhatIsAPeersOwnPartsNoFiles) {
  WholeReplay annotated = sound();
  annotated.header.metadata["player"] = "Zoë";
  annotated.header.model.version = "1-arm";
  annotated.ticks[14].markers.push_back({"nice"});
  annotated.ticks[3].attachments.push_back({"screenshot", {1}});
  annotated.ticks[5].rollbacks = DiscardedPlays{.lacksSteps = true}.encode({5});
  WholeReplay original = sound();
  WholeReplay reordered{.header = original.header};
  reordered.header.sources = {"spectator", "p1"};
  for (TickBuffer& tick : original.ticks) {
    TickRecord record = tick.record();
    std::vector<Command> commands(record.commands.begin(), record.commands.end());
    for (Command& command : commands) command.source = 1;
    record.commands = commands;
    record.joined = {};
    reordered.addTick().assign(record);
  }
  const MatchDiff match =
      matchOf({sound(), annotated, reordered, partOf(sound(), 12, 33),
               recordCounter(40, {.hashBits = 16, .hashInterval = 7, .keyframeInterval = 13})});
  EXPECT_TRUE(match.equal());
  EXPECT_EQ(match.files[3].ticksCompared, 21);
  EXPECT_EQ(match.files[3].agreement.latest(), Tick{32});
}

TEST(MatchDiff, OddGroupsAreInTheOrderOfTheirSizeAndThenOfTheirTicks) {
  WholeReplay otherSeed = sound();
  otherSeed.header.seed = 6;
  const MatchDiff match = matchOf({slippedAt(25), sound(), otherSeed, slippedAt(31), slippedAt(12),
                                   sound(), slippedAt(31), sound()});
  EXPECT_EQ(match.groups, (Groups{{1, 5, 7}, {3, 6}, {4}, {0}, {2}}));
  ASSERT_EQ(match.partings.size(), 4);
  EXPECT_EQ(match.partings[0].tick, Tick{31});
  EXPECT_EQ(match.partings[1].tick, Tick{12});
  EXPECT_EQ(match.partings[2].tick, Tick{25});
  EXPECT_THAT(match.partings[2].fields.listed, ElementsAre(FieldDifference{"total", "140", "141"}));
  EXPECT_EQ(match.partings[3].cause, SplitCause::Setup);
  EXPECT_FALSE(match.isTied);
}

TEST(MatchDiff, PeersThatLeftBeforeTheDesyncHaveNoVote) {
  const WholeReplay left = partOf(sound(), 0, 10);
  const MatchDiff match = matchOf({slippedAt(20), left, left, sound(), sound()});
  EXPECT_EQ(match.groups, (Groups{{1, 2, 3, 4}, {0}}));
  EXPECT_TRUE(match.files[1].isUndecided);
  EXPECT_THAT(describePeerFile(match, match.files[1]),
              EndsWith("ends before A and B part, so it has no vote"));
  EXPECT_FALSE(match.isTied);
  EXPECT_TRUE(matchOf({slippedAt(20), left, left, sound()}).isTied);
}

TEST(MatchDiff, ClaimsNothingForFilesThatShareNoTickOrNoHash) {
  const WholeReplay early = partOf(sound(), 0, 10);
  const WholeReplay late = partOf(sound(), 30, 40);
  const MatchDiff apart = matchOf({early, late, early});
  EXPECT_EQ(apart.groups, (Groups{{0, 2}, {1}}));
  EXPECT_FALSE(apart.equal());
  EXPECT_TRUE(apart.partings.empty());
  const MatchDiff bridged = matchOf({early, late, sound()});
  EXPECT_TRUE(bridged.equal());
  EXPECT_EQ(bridged.files[2].ticksCompared, 20);

  const WholeReplay unhashed = slippedAt(3, {.hashInterval = 0, .keyframeInterval = 0});
  EXPECT_FALSE(matchOf({sound(), sound(), partOf(unhashed, 0, 39)}).equal());
  const WholeReplay offBeat =
      partOf(slippedAt(3, {.hashInterval = 7, .keyframeInterval = 0}), 0, 30);
  const WholeReplay onBeat = recordCounter(40, {.hashInterval = 5, .keyframeInterval = 0});
  EXPECT_FALSE(matchOf({onBeat, offBeat, onBeat, offBeat}).equal());
}

TEST(MatchDiff, TellsInputsFromTheSimulation) {
  WholeReplay other = slippedAt(13);
  other.ticks[13].addCommand(0, asBytes("1"));
  const Parting parting = matchOf({other, sound(), sound()}, true).partings.at(0);
  EXPECT_EQ(parting.cause, SplitCause::Inputs);
  EXPECT_FALSE(parting.commands.listed.at(0).a);
  EXPECT_EQ(parting.fieldsTick, Tick{13});
  EXPECT_THAT(parting.reproduced, ElementsAre(Reproduced::Yes, Reproduced::Yes));

  WholeReplay lenient = sound();
  lenient.ticks[7].rejections.clear();
  const Parting outcome = matchOf({sound(), sound(), lenient}).partings.at(0);
  EXPECT_EQ(outcome.cause, SplitCause::Simulation);
  EXPECT_EQ(outcome.tick, Tick{7});

  EXPECT_TRUE(
      matchOf({sound(), sound(), partOf(slippedAt(5), 20, 40)}).partings.at(0).mayBeEarlier);
}

TEST(MatchDiff, TheGameMayTakeTheSideOfTheMinorityAndGivesItsFields) {
  const WholeReplay withHistory = slippedAt(12, {.keyframeInterval = 10, .history = true});
  const Parting parting = matchOf({slippedAt(12), sound(), withHistory}, true).partings.at(0);
  EXPECT_THAT(parting.reproduced, ElementsAre(Reproduced::No, Reproduced::Yes));
  EXPECT_EQ(parting.fieldsTick, Tick{12});
  EXPECT_THAT(parting.fields.listed, ElementsAre(FieldDifference{"total", "36", "35"}));
  EXPECT_EQ(describeReproduced(parting, "A", "B"),
            "Up to tick 12, the game reproduces B, and does not reproduce A.");
}

TEST(MatchDiff, AnOddFileIsCreditedWithTheTicksBeforeItParts) {
  const WholeReplay unhashed = recordCounter(40, {.hashInterval = 0, .keyframeInterval = 0});
  const MatchDiff match = matchOf({sound(), sound(), slippedAt(25), partOf(unhashed, 0, 39)});
  EXPECT_EQ(match.files[2].agreement.latest(), Tick{24});
  EXPECT_THAT(describePeerFile(match, match.files[3]),
              EndsWith("agrees with another group too, so it has no vote"));

  const MatchDiff late = matchOf({sound(), sound(), partOf(slippedAt(5), 20, 40)});
  EXPECT_EQ(describePeerFile(late, late.files[2]),
            "ticks 20 to 39, of which 1 compared; no state is known to agree");
}

TEST(MatchDiff, ShowsTheLongestFileThatGivesTheFields) {
  const RecorderOptions options{.keyframeInterval = 10, .history = true};
  const WholeReplay whole = recordCounter(40, options);
  WholeReplay brief = partOf(whole, 0, 20);
  brief.ticks[5].rollbacks = DiscardedPlays{.lacksSteps = true}.encode({5});
  const WholeReplay odd = slippedAt(12, options);
  const Parting parting = matchOf({brief, whole, odd}).partings.at(0);
  EXPECT_THAT(parting.shownFiles, ElementsAre(1, 2));
  EXPECT_THAT(parting.files, ElementsAre(0, 2)) << "the game needs the file with rollbacks";
  EXPECT_THAT(matchOf({sound(), brief, odd}).partings.at(0).shownFiles, ElementsAre(1, 2));
}

TEST(MatchDiff, PredictedTicksAreLeftOut) {
  WholeReplay predicted = slippedAt(38);
  predicted.ticks[38].joined = {"ghost"};
  for (const std::int64_t tick : {38, 39})
    predicted.ticks[tick].rollbacks = DiscardedPlays{.isPredicted = true}.encode({tick});
  const MatchDiff match = matchOf({sound(), predicted, sound()});
  EXPECT_TRUE(match.equal());
  EXPECT_EQ(match.files[1].predictedTicks, 2);

  EXPECT_TRUE(pairOf(predicted, partOf(sound(), 0, 38)).equal());
  const PairDiff shorter = pairOf(predicted, sound());
  EXPECT_FALSE(shorter.equal());
  EXPECT_TRUE(shorter.agreeWhereBothRun());
  predicted.ticks[38].joined.clear();
  EXPECT_TRUE(pairOf(partOf(predicted, 38, 40), partOf(predicted, 38, 40)).comparedNothing());
}

TEST(MatchDiff, AgreementIsClaimedOnlyForTheChannelThatDiffers) {
  const auto logOf = [](std::string_view lastFullHash) {
    WholeReplay log{.header = {.model = Counter().info()}};
    for (int turn = 0; turn < 30; ++turn) {
      log.addTick().addHash(turn % 10 != 9 ? Hash{"quick", asBytes("q")}
                                           : Hash{"full", asBytes(turn < 20 ? "f" : lastFullHash)});
    }
    return log;
  };
  EXPECT_EQ(pairOf(logOf("a"), logOf("b")).lastAgreeingTick, Tick{19});
  EXPECT_EQ(matchOf({logOf("a"), logOf("b"), logOf("a")}).partings.at(0).lastAgreeingTick,
            Tick{19});
}

TEST(MatchDiff, CopiesOfAnyReplayAreOneGroup) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const WholeReplay replay = randomReplay(seed, 60);
    const MatchDiff match = matchOf({replay, replay, replay});
    EXPECT_EQ(match.groups.size(), 1) << seed;
    // The hashes of some stop before their last tick.
    EXPECT_NE(match.equal(), match.files[0].uncheckedFrom.has_value()) << seed;
  }
}

}  // namespace
}  // namespace replay::test
