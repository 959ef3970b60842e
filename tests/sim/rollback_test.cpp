#include <gmock/gmock.h>

#include "container/hashes.h"
#include "container/history.h"
#include "container/recovery.h"
#include "container/rollbacks.h"
#include "core/error_from.h"
#include "os/file.h"
#include "os/memory_io.h"
#include "replay/verify.h"
#include "rollback_match.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

constexpr std::int64_t window = RollbackPeer::window;

/// The plays and loads that a replay holds, as RollbackPeer::log has them.
std::string logOf(RecordReader& reader) {
  std::string log;
  while (const TickRecord* record = reader.next()) {
    for (const auto& step :
         DiscardedPlays::decode(record->rollbacks.value_or(Bytes()), record->tick).steps) {
      log += fmt::format("{} {}", step.isLoad ? "load" : "play", step.tick.value);
      for (const auto& [source, payload] : step.commands)
        log += fmt::format(" {}:{}", source, asText(payload));
      log += "\n";
    }
    log += fmt::format("play {}", record->tick.value);
    for (const Command& command : record->commands)
      log += fmt::format(" {}:{}", reader.sources()[command.source], asText(command.payload));
    log += "\n";
  }
  return log;
}

class Rollback : public testing::Test {
 protected:
  [[nodiscard]] RecorderOptions rollingBack() const {
    RecorderOptions own = options;
    own.rollbackWindow = window;
    return own;
  }
  [[nodiscard]] Buffer lockstep(unsigned seed, std::int64_t ticks) const {
    RollbackPeer peer(folder / "lockstep.rply", seed, options);
    while (peer.recorder.nextTick().value < ticks) peer.play();
    peer.recorder.finish(peer.game);
    return toBuffer(asBytes(folder.read("lockstep.rply")));
  }
  [[nodiscard]] Buffer bytes() const { return toBuffer(asBytes(os::readFile(path))); }
  [[nodiscard]] WholeReplay read() const { return WholeReplay::fromRply(bytes()); }
  [[nodiscard]] CheckResult verified() const {
    Counter game;
    return verify(path, game);
  }
  /// The ticks whose state the file has, and that state has to be the game's.
  [[nodiscard]] std::vector<std::int64_t> ticksWithState() const {
    std::vector<std::int64_t> ticks;
    ViewTracker views;
    for (TickBuffer& tick : read().ticks) {
      views.add(tick.record());
      if (views.view()) ticks.push_back(tick.tick.value);
    }
    EXPECT_THAT(verified().verdict, testing::AnyOf(Verdict::Ok, Verdict::Incomplete));
    return ticks;
  }
  static std::vector<std::int64_t> range(std::int64_t first, std::int64_t last) {
    std::vector<std::int64_t> ticks(last - first + 1);
    std::iota(ticks.begin(), ticks.end(), first);
    return ticks;
  }

  TempFolder folder;
  std::string path = folder / "peer.rply";
  RecorderOptions options{.overwrite = true, .keyframeInterval = 10, .waitsForKeyframes = true};
};

TEST_F(Rollback, GivesTheVeryBytesOfALockstepRecording) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    options.history = seed % 2 == 0;
    options.hashInterval = 1 + seed % 3;
    options.keepLastTicks = seed % 5 == 0 ? 20 : 0;
    options.recentStateTicks = seed % 7 == 0 ? 5 : 0;
    RollbackPeer peer(path, seed, rollingBack());
    peer.playMatch(75);
    peer.recorder.confirm({74});
    peer.recorder.finish(peer.game);
    ASSERT_EQ(read(), WholeReplay::fromRply(lockstep(seed, 75)));
    ASSERT_EQ(bytes(), lockstep(seed, 75));
  }
}

TEST_F(Rollback, FinishLeavesOutTheTicksThatAreNotFinalAndCountsThem) {
  RollbackPeer peer(path, 1, rollingBack());
  for (int tick = 0; tick < 25; ++tick) peer.play(tick < 17 ? 0 : 1);
  peer.recorder.finish(peer.game);
  EXPECT_EQ(peer.recorder.ticksLeftOut(), window);
  WholeReplay expected = WholeReplay::fromRply(lockstep(1, 17));
  expected.ticks.back().keyframe.reset();
  EXPECT_EQ(read(), expected);
  EXPECT_TRUE(verified().isOk());
}

TEST_F(Rollback, FinishKeepsPredictedTicksIfTheLastFinalOnesWouldHaveNoHash) {
  for (const std::int64_t interval : {0, 4}) {
    for (std::int64_t ticks = 21; ticks < 25; ++ticks) {
      options.hashInterval = interval;
      RollbackPeer peer(path, 1, rollingBack());
      for (int tick = 0; tick < ticks; ++tick) peer.play();
      peer.recorder.finish(peer.game);
      EXPECT_TRUE(verified().isOk()) << describe(verified());
      EXPECT_EQ(peer.recorder.ticksLeftOut(), interval == 4 && ticks == 24 ? window : 0);
    }
  }
}

TEST_F(Rollback, RefusesWhatCannotBeAndLosesNothing) {
  RollbackPeer peer(path, 2, rollingBack());
  const auto refusalOf = [&](auto call, std::int64_t tick) {
    return messageOf([&] { (peer.recorder.*call)({tick}); });
  };
  EXPECT_THAT(refusalOf(&Recorder::confirm, 0), HasSubstr("before it is played"));
  for (int tick = 0; tick < 20; ++tick) peer.play();
  EXPECT_THAT(refusalOf(&Recorder::rewind, 11), HasSubstr("the earliest that can is 12"));
  peer.recorder.confirm({14});
  peer.recorder.confirm({3});
  EXPECT_THAT(refusalOf(&Recorder::rewind, 14), HasSubstr("the earliest that can is 15"));
  EXPECT_THAT(refusalOf(&Recorder::rewind, 21), HasSubstr("only as far as 20"));
  peer.rewind(17);
  EXPECT_THAT(refusalOf(&Recorder::confirm, 17), HasSubstr("before it is played"));
  EXPECT_THAT(refusalOf(&Recorder::reportDesync, 18), HasSubstr("before it is played"));
  for (int tick = 17; tick < 20; ++tick) peer.play();
  peer.recorder.confirm({19});
  peer.recorder.finish(peer.game);
  EXPECT_EQ(bytes(), lockstep(2, 20));
}

TEST_F(Rollback, NeedsAWindowAndNoCommandThatWaits) {
  Recorder plain(folder / "plain.rply", {}, options);
  EXPECT_THAT(messageOf([&] { plain.rewind({0}); }), HasSubstr("no rollback window"));
  Recorder recorder(path, {}, rollingBack());
  recorder.beginTick();
  recorder.add("p1", asBytes("kept"));
  EXPECT_THAT(messageOf([&] { recorder.rewind({0}); }), HasSubstr("rewind before adding any"));
  EXPECT_EQ(asText(recorder.beginTick()[0].payload), "kept");
}

TEST_F(Rollback, KeepsTheIdsThatTheGameWasGivenAndTheTicksOfTheirJoins) {
  Recorder recorder(path, {}, rollingBack());
  const SourceId first = recorder.source("first");
  recorder.beginTick();
  recorder.beginTick();
  const SourceId second = recorder.source("second");
  recorder.beginTick();
  recorder.rewind({0});
  recorder.add(first, asBytes("a"));
  for (int tick = 0; tick < 3; ++tick) recorder.beginTick();
  recorder.add(second, asBytes("b"));
  recorder.beginTick();
  recorder.confirm({3});
  recorder.finish();
  const WholeReplay replay = read();
  EXPECT_THAT(replay.ticks.at(0).joined, testing::ElementsAre("first"));
  EXPECT_THAT(replay.ticks.at(2).joined, testing::ElementsAre("second"));
}

TEST_F(Rollback, TheJournalHoldsEveryPlayAtEveryMoment) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    RollbackPeer peer(path, seed, rollingBack());
    peer.playMatch(30, [&] {
      Reader reader(path);
      ASSERT_EQ(logOf(reader), peer.log);
      ASSERT_EQ(reader.tickCount(), peer.recorder.nextTick().value);
      for (Tick tick{*reader.tickCount() - 1}; tick.value >= 0; tick = tick - 3) {
        reader.seek(tick);
        ASSERT_TRUE(peer.log.ends_with(logOf(reader)));
        reader.seek(tick);
        ASSERT_EQ(reader.next()->tick, tick);
      }
    });
  }
}

TEST_F(Rollback, AFlightRecordersJournalHoldsTheLastPlaysAtEveryMoment) {
  options.keepLastTicks = 12;
  for (const bool waits : {true, false}) {
    options.waitsForKeyframes = waits;
    RollbackPeer peer(path, 3, rollingBack());
    peer.playMatch(120, [&] {
      Reader reader(path);
      ASSERT_TRUE(peer.log.ends_with(logOf(reader)));
      ASSERT_LE(reader.tickCount(), 2 * 12 + window + 1);
    });
    EXPECT_GT(read().header.firstTick.value, 80);
    EXPECT_EQ(verified().verdict, Verdict::Incomplete);
  }
}

TEST_F(Rollback, AJournalThatIsCutAnywhereIsReadAndRecoveredAlike) {
  options.recentStateTicks = 4;
  RollbackPeer peer(path, 4, rollingBack());
  const std::size_t headerSize = bytes().size();
  peer.playMatch(10);
  peer.recorder.reportDesync({9});
  peer.playMatch(14);
  const Buffer journal = bytes();
  for (std::size_t size = headerSize; size <= journal.size(); size += 7) {
    SCOPED_TRACE(size);
    const Bytes cut = Bytes(journal).first(size);
    WholeReplay replay = WholeReplay::fromRply(cut);
    Counter game;
    Reader reader = readerOf(cut);
    ASSERT_THAT(verify(reader, game).verdict,
                testing::AnyOf(Verdict::Incomplete, Verdict::Unchecked));
    Buffer recovered;
    recover(std::make_unique<MemoryInput>(cut), [&](const Header& header, bool) {
      return std::make_unique<Writer>(std::make_unique<MemoryOutput>(recovered), header);
    });
    replay.ending.complete = true;
    if (!replay.ticks.empty()) {
      ASSERT_EQ(WholeReplay::fromRply(recovered), replay);
    }
  }
}

TEST_F(Rollback, KeepsAllPlaysIfAskedAndMarksThoseThatAreOnlyPredicted) {
  options.keepsDiscardedPlays = true;
  RollbackPeer peer(path, 5, rollingBack());
  peer.playMatch(40);
  peer.recorder.confirm({39});
  peer.play(1);
  peer.play(1);
  peer.recorder.finish(peer.game);
  Reader reader(path);
  EXPECT_EQ(logOf(reader), peer.log);
  EXPECT_EQ(peer.recorder.ticksLeftOut(), 0);
  for (TickBuffer& tick : read().ticks)
    EXPECT_EQ(isPredicted(tick.record()), tick.tick.value >= 40);
  EXPECT_TRUE(verified().isOk());
}

TEST_F(Rollback, ACrashInAPredictedTickIsInTheFileHoweverTheRecordingEnds) {
  for (const std::string_view ending : {"killed", "closed", "finished"}) {
    SCOPED_TRACE(ending);
    auto peer = std::make_unique<RollbackPeer>(path, 6, rollingBack());
    peer->playMatch(20);
    peer->play(1);
    peer->recorder.add("p0", asBytes(R"("no number")"));
    EXPECT_THROW(peer->recorder.step(peer->game), std::invalid_argument);
    if (ending == "finished") peer->recorder.finish(peer->game);
    if (ending == "closed") peer.reset();
    EXPECT_EQ(verified().verdict, Verdict::Crashed);
    EXPECT_EQ(verified().failingTick, Tick{21});
  }
}

TEST_F(Rollback, AFailureInAPlayThatIsDiscardedCostsNoHashAndKeepsThatPlay) {
  RollbackPeer peer(path, 7, rollingBack());
  for (int tick = 0; tick < 5; ++tick) peer.play();
  peer.recorder.add("p0", asBytes(R"("no number")"));
  EXPECT_THROW(peer.recorder.step(peer.game), std::invalid_argument);
  peer.rewind(4);
  for (int tick = 4; tick < 9; ++tick) peer.play();
  peer.recorder.confirm({8});
  peer.recorder.finish(peer.game);
  for (TickBuffer& tick : read().ticks) EXPECT_NE(defaultHashOf(tick.record()), nullptr);
  EXPECT_EQ(verified().verdict, Verdict::Crashed);
  Reader reader(path);
  EXPECT_THAT(logOf(reader), HasSubstr("no number"));
}

TEST_F(Rollback, ARewindMakesGoodOnlyTheFailuresThatItTakesBack) {
  for (const std::int64_t target : {3, 5}) {
    RollbackPeer peer(path, 7, rollingBack());
    for (int tick = 0; tick < 9; ++tick) {
      if (tick == 4 || tick == 6) peer.recorder.add("p0", asBytes(R"("no number")"));
      errorFrom([&] { peer.play(); });
    }
    peer.rewind(target);
    while (peer.recorder.nextTick().value < 12) peer.play();
    peer.recorder.finish(peer.game);
    EXPECT_EQ(peer.recorder.failure() == nullptr, target == 3);
    EXPECT_EQ(defaultHashOf(read().ticks.back().record()) != nullptr, target == 3);
  }
}

TEST_F(Rollback, AFlightRecorderStillChecksTheLoad) {
  options.keepLastTicks = 40;
  for (const bool isExact : {true, false}) {
    options.createTwin = [&] {
      auto twin = std::make_unique<Counter>();
      twin->acceptsNegatives = true;
      if (!isExact) twin->slipsAt = Tick{30};
      return twin;
    };
    RollbackPeer peer(path, 8, rollingBack());
    EXPECT_EQ(errorFrom([&] { peer.playMatch(200); }).has_value(), !isExact);
    EXPECT_EQ(verified().verdict, Verdict::Incomplete);
    EXPECT_EQ(read().header.firstTick.value > 0, isExact);
  }
}

TEST_F(Rollback, NoFinalTickCanFollowACopyOfAPredictedOne) {
  std::optional<Buffer> mark;
  markPredicted(mark, true);
  const Header header{.model = Counter().info()};
  Recorder recorder(path, header, options);
  recorder.copy({.tick = {0}});
  recorder.copy({.tick = {1}, .rollbacks = mark});
  recorder.copy({.tick = {2}, .rollbacks = mark});
  const auto expectRefused = [](const std::function<void()>& call) {
    const std::optional<Error> error = errorFrom(call);
    EXPECT_THAT(error ? error->what() : "", HasSubstr("from tick 1 on"));
  };
  expectRefused([&] { recorder.copy({.tick = {3}}); });
  expectRefused([&] { recorder.add("p1", asBytes("1")); });
  expectRefused([&] { recorder.beginTick(); });
  recorder.finish();
  EXPECT_EQ(read().ticks.size(), 3);

  // A recorder with rollback confirms what it copies.
  Recorder live(folder / "live.rply", header, rollingBack());
  live.copy({.tick = {0}});
  expectRefused([&] { live.copy({.tick = {1}, .rollbacks = mark}); });
}

using ReportedDesync = Rollback;

TEST_F(ReportedDesync, PutsTheRecentStatesInTheFileAtOnceAndForGood) {
  options.recentStateTicks = 15;
  for (const RecorderOptions& each : {options, rollingBack()}) {
    RollbackPeer peer(path, 9, each);
    while (each.rollbackWindow == 0 && peer.recorder.nextTick().value < 50) peer.play();
    peer.playMatch(50);
    EXPECT_THAT(ticksWithState(), testing::IsEmpty());
    peer.recorder.reportDesync({49});
    const std::vector<std::int64_t> ticks = ticksWithState();
    EXPECT_THAT(ticks, testing::IsSupersetOf(range(35, 49)));
    EXPECT_LE(ticks.size(), 15 + window + 2);
    for (int tick = 50; tick < 80; ++tick) {
      peer.play();
      peer.recorder.reportDesync({tick});
    }
    peer.recorder.finish(peer.game);
    EXPECT_EQ(ticksWithState(), ticks);
  }
}

TEST_F(ReportedDesync, WritesNoStateOfATickThatIsPlayedAgain) {
  options.recentStateTicks = 5;
  RollbackPeer peer(path, 10, rollingBack());
  for (int tick = 0; tick < 20; ++tick) peer.play(tick < 16 ? 0 : 1);
  peer.recorder.reportDesync({15});
  for (TickBuffer& tick : read().ticks) EXPECT_EQ(isPredicted(tick.record()), tick.tick.value > 15);
  peer.rewind(16);
  peer.playMatch(30);
  peer.recorder.finish(peer.game);
  EXPECT_EQ(ticksWithState().back(), 15);
}

TEST_F(ReportedDesync, KeepsToItsBudgetAndTellsALaterDesyncFromTheFirst) {
  options.recentStateTicks = 10;
  options.recentStateBudget = 3 * std::string_view(R"({"total":100,"steps":10})").size();
  RollbackPeer peer(path, 11, options);
  for (int tick = 0; tick < 90; ++tick) {
    peer.play();
    if (tick == 60 || tick == 80) peer.recorder.reportDesync({tick - 1});
  }
  EXPECT_THAT(ticksWithState(), testing::ElementsAre(58, 59, 60, 78, 79, 80));
}

TEST_F(ReportedDesync, HasEveryStateOfAFlightRecordersFileThatIsShorterThanItsSpan) {
  options.recentStateTicks = 100;
  options.keepLastTicks = 20;
  for (std::int64_t at = 90; at < 102; ++at) {
    RollbackPeer peer(path, 13, rollingBack());
    peer.playMatch(at + 1);
    peer.recorder.reportDesync({at});
    peer.recorder.finish(peer.game);
    EXPECT_THAT(ticksWithState(), testing::IsSupersetOf(range(read().header.firstTick.value, at)));
    EXPECT_EQ(verified().verdict, Verdict::Ok) << at;
  }
}

TEST_F(ReportedDesync, IsNeverDroppedByAFlightRecorder) {
  options.recentStateTicks = 6;
  options.keepLastTicks = 20;
  options.waitsForKeyframes = false;
  for (std::int64_t at = 60; at < 72; ++at) {
    RollbackPeer peer(path, 12, rollingBack());
    peer.playMatch(at + 1);
    peer.recorder.reportDesync({at});
    peer.playMatch(at + 70);
    peer.recorder.finish(peer.game);
    EXPECT_THAT(ticksWithState(), testing::IsSupersetOf(range(at - 5, at))) << at;
  }
}

}  // namespace
}  // namespace replay::test
