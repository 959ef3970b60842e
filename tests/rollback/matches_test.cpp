// The example's matches, over its simulated network.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "../../tools/examples/rollback/peer.h"
#include "container/rollbacks.h"
#include "os/file.h"
#include "replay/verify.h"
#include "support/files.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

/// A match, a network and options, all drawn from one seed.
struct RandomMatch {
  RandomMatch(unsigned seed, std::int64_t ticks) : random(seed) {
    match = {2 + static_cast<int>(seed % 7), ticks, seed};
    match.window = 1 + static_cast<std::int64_t>(random() % 10);
    options.keyframeInterval = 5 + static_cast<std::int64_t>(random() % 30);
    options.hashInterval = random() % 4 == 0 ? 3 : 1;
    options.recentStateTicks = random() % 4 == 0 ? 10 : 0;
    if (random() % 2 == 0) options.history = random() % 2 == 0;
  }

  [[nodiscard]] std::string pathOf(int player) const {
    return folder / fmt::format("p{}.rply", player);
  }

  /// Returns how many plays were discarded.
  std::int64_t play() {
    std::deque<Peer> peers;
    for (int player = 0; player < match.players; ++player)
      peers.emplace_back(match, player, pathOf(player), options);
    const unsigned delay = 1 + random() % 12;
    Network network(match.seed, delay, random() % 40);
    playMatch(peers, network);
    std::int64_t discarded = 0;
    for (const Peer& peer : peers) discarded += peer.plays - match.ticks;
    return discarded;
  }

  [[nodiscard]] std::string lockstep(std::int64_t ticks) const {
    Scramble game;
    game.start(match.seed, "");
    Recorder recorder(folder / "lockstep.rply", {.model = game.info(), .seed = match.seed},
                      options);
    for (std::int64_t tick = 0; tick < ticks; ++tick) {
      for (int player = 0; player < match.players; ++player)
        recorder.add(fmt::format("p{}", player), asBytes(toJson(match.inputOf(player, tick))));
      recorder.step(game);
    }
    recorder.finish(game);
    return folder.read("lockstep.rply");
  }

  std::mt19937 random;
  TempFolder folder;
  Match match;
  RecorderOptions options{.overwrite = true};
};

class Matches : public testing::TestWithParam<unsigned> {};

TEST_P(Matches, EveryPeersFileIsTheLockstepRecording) {
  constexpr unsigned eachPart = 250;
  std::int64_t discarded = 0;
  for (unsigned seed = GetParam() * eachPart; seed < (GetParam() + 1) * eachPart; ++seed) {
    RandomMatch match(seed, 40);
    discarded += match.play();
    const std::string expected = match.lockstep(40);
    for (int player = 0; player < match.match.players; ++player)
      ASSERT_TRUE(os::readFile(match.pathOf(player)) == expected) << seed << ", peer " << player;
  }
  EXPECT_GT(discarded, 100 * eachPart);
}

INSTANTIATE_TEST_SUITE_P(AThousand, Matches, testing::Range(0U, 4U));

TEST(KilledMatch, LeavesFilesThatVerifyAndWhoseConfirmedTicksAreTrue) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    RandomMatch match(seed, 1'000'000);
    if (seed % 3 == 0) match.options.keepLastTicks = 30;
    const pid_t child = ::fork();
    if (child == 0) ::_exit(match.play() > 0 ? 0 : 1);
    while (!os::exists(match.pathOf(match.match.players - 1))) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(match.random() % 20'000));
    ::kill(child, SIGKILL);
    int status = 0;
    ::waitpid(child, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status));
    for (int player = 0; player < match.match.players; ++player) {
      Scramble game;
      const CheckResult result = verify(match.pathOf(player), game);
      ASSERT_THAT(result.verdict, testing::AnyOf(Verdict::Incomplete, Verdict::Unchecked))
          << describe(result);
      Reader reader(match.pathOf(player));
      while (const TickRecord* record = reader.next()) {
        for (const Command& command :
             isPredicted(*record) ? std::span<const Command>() : record->commands) {
          ASSERT_EQ(
              asText(command.payload),
              toJson(match.match.inputOf(static_cast<int>(command.source), record->tick.value)));
        }
      }
    }
  }
}

}  // namespace
}  // namespace replay::test
