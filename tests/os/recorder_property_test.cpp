#include <gmock/gmock.h>

#include <random>

#include "faulty_storage.h"
#include "fixtures/counter.h"
#include "sim/states.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

/// Makes random calls on a Recorder, and keeps what the file should hold after those it accepts.
class RandomCaller {
 public:
  RandomCaller(Recorder& recorder, std::mt19937& random) : recorder_(recorder), random_(random) {}

  void makeGoodCall() {
    const std::string text = std::to_string(random_() % 1000);
    const unsigned choice = random_() % 10;
    if (choice < 3) return add(text);
    if (choice < 5 || expected.empty()) return beginTick();
    TickBuffer& tick = expected.back();
    if (choice == 5) {
      recorder_.mark({text});
      tick.markers.push_back({text});
    } else if (choice == 6) {
      recorder_.addHash("own", asBytes(text));
      tick.addHash({"own", asBytes(text), 0, true});
    } else if (choice == 7) {
      recorder_.setKeyframe({toBuffer(asBytes(text))});
      tick.keyframe = {toBuffer(asBytes(text))};
    } else if (choice == 8 && tick.rejections.size() < tick.commandCount()) {
      recorder_.reject(tick.rejections.size(), text);
      tick.rejections.push_back({static_cast<std::uint32_t>(tick.rejections.size()), text});
    } else {
      recorder_.setHash(text.size());
      replaceHash(tick, {{}, hashBytes(text.size())});
    }
  }

  void makeRefusedCall() {
    const Tick next = recorder_.nextTick();
    const std::vector<std::string> joined = {"intruder"};
    const std::vector<std::string> twins = {"twin", "twin"};
    const std::vector<Command> halfGood = {{0, asBytes("1")}, {0, asBytes("{")}};
    const std::vector<Rejection> stray = {{5, "no such command"}};
    const std::vector<Hash> empty = {{"own", {}}};
    const bool wouldLoseCommands = upcoming_.commandCount() > 0;
    const std::function<void()> calls[] = {
        [&] { recorder_.add(0, asBytes("{")); },
        [&] { recorder_.add(99, asBytes("1")); },
        [&] { recorder_.beginTick(UINT32_MAX); },
        [&] { recorder_.reject(1000, "no such command"); },
        [&] { recorder_.addHash("own", {}); },
        [&] { recorder_.copy({.tick = next + 1}); },
        [&] { recorder_.copy({.tick = next, .joined = twins}); },
        [&] { recorder_.copy({.tick = next, .joined = joined, .commands = halfGood}); },
        [&] { recorder_.copy({.tick = next, .joined = joined, .rejections = stray}); },
        [&] { recorder_.copy({.tick = next, .microseconds = UINT32_MAX}); },
        [&] { recorder_.copy({.tick = next, .hashes = empty}); },
        [&] { wouldLoseCommands ? recorder_.finish() : recorder_.add(0, {}); },
    };
    EXPECT_EQ(errorOf(calls[random_() % std::size(calls)]).code(), ErrorCode::BadInput);
  }

  void beginTick() {
    if (random_() % 2 == 0) upcoming_.microseconds = random_() % 100;
    // The game gets its commands even while the disk is full.
    EXPECT_EQ(recorder_.beginTick(upcoming_.microseconds).size(), upcoming_.commandCount());
    expected.push_back(upcoming_);
    upcoming_.reset(upcoming_.tick + 1);
    if (recorder_.backlogCause() == nullptr) recordedTicks = expected.size();
  }

  std::vector<TickBuffer> expected;
  std::size_t recordedTicks = 0;

 private:
  void add(const std::string& payload) {
    const std::string name = "p" + std::to_string(random_() % 4);
    const SourceId source = recorder_.source(name);
    if (source == sources_) {
      ++sources_;
      upcoming_.joined.push_back(name);
    }
    recorder_.add(source, asBytes(payload));
    upcoming_.addCommand(source, asBytes(payload));
  }

  Recorder& recorder_;
  std::mt19937& random_;
  TickBuffer upcoming_;
  SourceId sources_ = 1;
};

/// Runs `call`. It may throw only the error for a full disk, and only if `throws` is set.
void allowingFullDisk(bool throws, const std::function<void()>& call) try {
  call();
} catch (const Error& error) {
  EXPECT_TRUE(throws);
  EXPECT_THAT(error.what(), ::testing::HasSubstr("free some space"));
}

void expectRecorded(const std::string& path, RandomCaller& caller, bool isWhole) {
  Reader reader(path);
  WholeReplay found = WholeReplay::read(reader);
  if (isWhole) {
    EXPECT_TRUE(found.ending.complete);
  }
  ASSERT_GE(found.ticks.size(), caller.recordedTicks);
  for (std::size_t index = 0; index < caller.recordedTicks; ++index) {
    TickRecord want = caller.expected[index].record();
    TickRecord have = found.ticks[index].record();
    // A tick's outcome is written with the next tick, so a failure may lose the last outcome.
    if (!isWhole && index + 1 == caller.recordedTicks) {
      want = {want.tick, want.joined, want.commands};
      have = {have.tick, have.joined, have.commands};
    }
    ASSERT_EQ(describe(have), describe(want));
  }
}

TEST(RecorderProperty, AnyMixOfCallsAndFaultsLeavesEveryAcceptedTickReadable) {
  int faulted = 0;
  constexpr int runs = 300;
  for (int seed = 0; seed < runs; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const TempFolder folder;
    const bool throws = seed % 2 == 0;
    Recorder recorder(folder / "live.rply", {.model = Counter().info(), .sources = {"p0"}},
                      {.hashBits = 64, .throwsOnFailure = throws});
    RandomCaller caller(recorder, random);
    const StorageFault fault(static_cast<int>(1 + random() % 40), seed % 4 < 2);
    for (int call = 0; call < 80; ++call) {
      random() % 4 == 0 ? caller.makeRefusedCall() : caller.makeGoodCall();
    }
    caller.beginTick();
    const bool hasCleared = fault.hasStruck && !fault.repeats && recorder.backlogCause() == nullptr;
    allowingFullDisk(throws, [&] { recorder.finish(); });
    if (hasCleared || !fault.hasStruck) {
      ASSERT_EQ(recorder.failure(), nullptr);
    } else if (fault.repeats) {
      ASSERT_NE(recorder.failure(), nullptr);
    }
    faulted += fault.hasStruck ? 1 : 0;
    EXPECT_THAT(folder.files(), ::testing::ElementsAre("live.rply"));
    expectRecorded(folder / "live.rply", caller, recorder.failure() == nullptr);
  }
  EXPECT_GT(faulted, runs / 4);
  EXPECT_LT(faulted, runs * 3 / 4);
}

}  // namespace
}  // namespace replay::test
