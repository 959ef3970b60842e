// Finding the peer that went wrong, from all the files of a match.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "../../tools/examples/rollback/peer.h"
#include "edit/ask_game.h"
#include "replay/reader.h"
#include "replay/recorder.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::ElementsAre;

class GlitchingScramble final : public Scramble {
 public:
  void step(const StepInput& tick, StepOutput& output) override {
    Scramble::step(tick, output);
    if (tick.tick == glitchesAt) state.runners.at(runner).coins += 64;
  }

  std::optional<Tick> glitchesAt;
  std::size_t runner = 0;
};

enum class StatesKept { History, Reported, KeyframesOnly };

class GlitchedMatch {
 public:
  static constexpr std::int64_t ticks = 240;

  GlitchedMatch(unsigned seed, StatesKept kept) : random_(seed), seed_(seed), kept_(kept) {
    odd = random_() % 8;
    runner = random_() % 8;
    fault = Tick{100 + 2 * static_cast<std::int64_t>(random_() % 40)};
    for (std::size_t peer = 0; peer < 8; ++peer) {
      const std::string path = folder_ / fmt::format("p{}.rply", peer);
      record(path, peer);
      readers.push_back(&files_.emplace_back(path));
    }
  }

  std::size_t odd;
  std::size_t runner;
  Tick fault;
  std::vector<RecordReader*> readers;

 private:
  /// The odd peer and the next one see the fault's tick. The others join and leave at any time.
  void record(const std::string& path, std::size_t peer) {
    const bool isWitness = peer == odd || peer == (odd + 1) % 8;
    const bool isThere = isWitness || peer == (odd + 2) % 8;
    const auto below = [&](int limit) { return static_cast<std::int64_t>(random_() % limit); };
    const std::int64_t first = random_() % 3 != 0 ? 0 : below(isThere ? 90 : 200);
    const std::int64_t end = isThere || random_() % 3 != 0 ? ticks : first + 20 + below(20);
    GlitchingScramble game;
    game.start(seed_, "");
    if (peer == odd) game.glitchesAt = fault;
    game.runner = runner;
    playUnrecorded(game, first);

    Header header{.model = game.info(), .seed = seed_, .firstTick = {first}};
    header.metadata["peer"] = std::to_string(peer);
    if (first > 0) header.startState = game.save();
    Recorder recorder(path, header,
                      {.hashBits = random_() % 2 == 0 ? 32 : 64,
                       .hashInterval = isWitness ? 1 : 1 + below(4),
                       .keyframeInterval = random_() % 2 == 0 ? 20 : 50,
                       .history = kept_ == StatesKept::History,
                       .rollbackWindow = 4,
                       .recentStateTicks = kept_ == StatesKept::Reported && isWitness ? 30 : 0});
    for (std::int64_t tick = first; tick < end; ++tick) {
      if (random_() % 4 == 0) {
        const Buffer save = game.save().value_or(Buffer());
        play(recorder, game, tick + 1000);
        ASSERT_TRUE(game.load(save));
        recorder.rewind({tick});
      }
      play(recorder, game, tick);
      if (random_() % 50 == 0) recorder.mark({"look at this"});
      recorder.confirm({tick});
      if (kept_ == StatesKept::Reported && tick == fault.value + 6) recorder.reportDesync({tick});
    }
    if (!isThere && random_() % 3 == 0) return;  // The peer has crashed.
    recorder.finish(game);
  }

  [[nodiscard]] std::string inputOf(std::size_t player, std::int64_t tick) const {
    std::minstd_rand hand(seed_ * 7919 + player * 104729 + tick / 3 * 31 + 1);
    hand.discard(3);
    const int dx = static_cast<int>(hand() % 3) - 1;
    return fmt::format(R"({{"dx":{},"dy":{}}})", dx, static_cast<int>(hand() % 3) - 1);
  }

  void play(Recorder& recorder, Model& game, std::int64_t inputTick) const {
    for (std::size_t player = 0; player < 8; ++player)
      recorder.add(fmt::format("p{}", player), asBytes(inputOf(player, inputTick)));
    recorder.step(game);
  }

  void playUnrecorded(Model& game, std::int64_t end) const {
    Recorder discarded(folder_ / "start.rply", {.model = game.info()}, {.overwrite = true});
    for (std::int64_t tick = 0; tick < end; ++tick) play(discarded, game, tick);
  }

  const TempFolder folder_;
  std::mt19937 random_;
  unsigned seed_;
  StatesKept kept_;
  std::deque<Reader> files_;
};

void expectNamed(const GlitchedMatch& played, const MatchDiff& match) {
  ASSERT_EQ(match.groups.size(), 2);
  EXPECT_THAT(match.groups[1], ElementsAre(played.odd));
  EXPECT_FALSE(match.isTied);
  const Parting& parting = match.partings.at(0);
  EXPECT_EQ(parting.tick, played.fault);
  EXPECT_EQ(parting.lastAgreeingTick, played.fault - 1);
  EXPECT_EQ(parting.cause, SplitCause::Simulation);
  ASSERT_THAT(parting.fields.listed,
              ElementsAre(::testing::Field(&FieldDifference::path,
                                           fmt::format("runners[{}].coins", played.runner))));
  EXPECT_EQ(std::stoi(parting.fields.listed[0].b) - std::stoi(parting.fields.listed[0].a), 64);
}

TEST(EightPeers, ThePeerTickAndFieldAreNamedFromHistoryOrFromAReportedDesync) {
  for (const StatesKept kept : {StatesKept::History, StatesKept::Reported}) {
    for (unsigned seed = 1; seed <= 20; ++seed) {
      SCOPED_TRACE(seed);
      const GlitchedMatch played(seed, kept);
      const MatchDiff match = diffMatch(played.readers);
      ASSERT_NO_FATAL_FAILURE(expectNamed(played, match));
      EXPECT_EQ(match.partings[0].fieldsTick, played.fault);
      EXPECT_EQ(match.partings[0].fieldsFrom, FieldSource::History);
    }
  }
}

GameToAsk soundScramble() {
  return {{"scramble", [] { return std::make_unique<Scramble>(); }}};
}

TEST(EightPeers, WithoutHistoryTheFieldIsOfALaterKeyframeAndTheGameTakesSides) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    const GlitchedMatch played(seed, StatesKept::KeyframesOnly);
    MatchDiff match = diffMatch(played.readers);
    ASSERT_NO_FATAL_FAILURE(expectNamed(played, match));
    const Parting& parting = match.partings[0];
    const std::optional<Tick> shared = parting.fieldsTick;
    EXPECT_GT(shared, played.fault);
    EXPECT_EQ(parting.fieldsFrom, FieldSource::Keyframe);

    askGame(match, played.readers, soundScramble());
    expectNamed(played, match);
    EXPECT_THAT(parting.reproduced, ElementsAre(Reproduced::Yes, Reproduced::No));
    EXPECT_LE(parting.fieldsTick, shared);
  }
}

TEST(EightPeers, ASideThatRollbacksSpoiltIsReproducedOnlyAsPlayed) {
  const TempFolder folder;
  const auto pathOf = [&](int player) { return folder / fmt::format("p{}.rply", player); };
  const ::Match leaky{.players = 8, .ticks = 300, .seed = 1, .config = R"({"leak":true})"};
  std::deque<Peer> peers;
  for (int player = 0; player < leaky.players; ++player)
    peers.emplace_back(leaky, player, pathOf(player), RecorderOptions{.history = false});
  Network network(leaky.seed, 6, 10);
  playMatch(peers, network);

  std::deque<Reader> files;
  std::vector<RecordReader*> readers(leaky.players);
  for (int player = 0; player < leaky.players; ++player)
    readers[player] = &files.emplace_back(pathOf(player));
  MatchDiff match = diffMatch(readers);
  askGame(match, readers, soundScramble());
  ASSERT_FALSE(match.partings.empty());
  for (const Parting& parting : match.partings) {
    EXPECT_THAT(parting.reproduced, ::testing::Contains(Reproduced::OnlyAsPlayed));
    EXPECT_THAT(parting.reproduced, ::testing::Not(::testing::Contains(Reproduced::No)));
    EXPECT_EQ(parting.fieldsTick, parting.tick);
    EXPECT_THAT(parting.fields.listed.at(0).path, ::testing::EndsWith(".coins"));
  }
}

}  // namespace
}  // namespace replay::test
