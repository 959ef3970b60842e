#include "container/rollbacks.h"

#include <gmock/gmock.h>

#include <deque>

#include "container/block_reader.h"
#include "container/play_log.h"
#include "container/recovery.h"
#include "core/limits.h"
#include "os/file.h"
#include "os/memory_io.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/whole_replay.h"
#include "verify/integrity.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

Buffer journalWithPlays() {
  return toBuffer(asBytes(os::readFile(sourcePath("formats/conformance/journal-with-plays.rply"))));
}

/// The type of each block, and the offset of its end.
std::vector<std::pair<BlockType, std::size_t>> blockEndsOf(Bytes file) {
  std::vector<std::pair<BlockType, std::size_t>> ends;
  BlockReader blocks(std::make_unique<MemoryInput>(file));
  for (auto frame = blocks.peek(); frame && blocks.take(*frame); frame = blocks.peek())
    ends.emplace_back(frame->type, blocks.position().offset);
  return ends;
}

/// The first run that recovery saves.
WholeReplay prefixSavedFrom(Bytes file) {
  std::deque<Buffer> runs;
  recover(std::make_unique<MemoryInput>(file), [&](const Header& header, bool /*isClip*/) {
    return std::make_unique<Writer>(std::make_unique<MemoryOutput>(runs.emplace_back()), header);
  });
  return runs.empty() ? WholeReplay() : WholeReplay::fromRply(runs.front());
}

std::vector<std::string> describeTicks(WholeReplay replay) {
  std::vector<std::string> lines;
  lines.reserve(replay.ticks.size());
  for (TickBuffer& tick : replay.ticks) lines.push_back(describe(tick.record()));
  return lines;
}

TEST(JournalWithPlays, ReadingSeekingAndRecoveryAgreeWhereverItIsCut) {
  const Buffer whole = journalWithPlays();
  for (const auto& [type, end] : blockEndsOf(whole)) {
    SCOPED_TRACE(end);
    const Bytes file = Bytes(whole).first(end);
    const std::vector<std::string> ticks = describeTicks(WholeReplay::fromRply(file));
    EXPECT_EQ(describeTicks(prefixSavedFrom(file)), ticks);
    Reader reader = readerOf(file);
    ASSERT_EQ(reader.tickCount(), std::ssize(ticks));
    for (std::int64_t tick = std::ssize(ticks); tick-- > 0;) {
      reader.seek({tick});
      EXPECT_EQ(describe(*reader.next()), ticks[tick]);
    }
  }
}

TEST(JournalWithPlays, ATickKeepsItsLengthAndRollbacksIfTheFileStopsAfterItsChunk) {
  const Buffer file = journalWithPlays();
  const WholeReplay whole = WholeReplay::fromRply(file);
  std::size_t tick = 0;
  std::int64_t loads = 0;
  for (const auto& [type, end] : blockEndsOf(file)) {
    if (type != BlockType::Commands) continue;
    TickBuffer cut = WholeReplay::fromRply(Bytes(file).first(end)).ticks.at(tick);
    markPredicted(cut.rollbacks, false);
    EXPECT_EQ(cut.microseconds, whole.ticks.at(tick).microseconds);
    EXPECT_EQ(cut.rollbacks, whole.ticks.at(tick++).rollbacks);
    loads += cut.rollbacks ? 1 : 0;
  }
  EXPECT_GT(loads, 0);
}

TEST(JournalWithPlays, RecoveryFindsLateHistoryBeyondDamage) {
  Buffer file = journalWithPlays();
  const auto ends = blockEndsOf(file);
  const auto hasHistory = [](const TickBuffer& tick) { return tick.history.has_value(); };
  const auto expected = std::ranges::count_if(WholeReplay::fromRply(file).ticks, hasHistory);
  ASSERT_GT(expected, 0);
  ASSERT_EQ(ends.at(2).first, BlockType::Play);
  file.at(ends.at(2).second - 1) ^= 1;
  EXPECT_EQ(std::ranges::count_if(prefixSavedFrom(file).ticks, hasHistory), expected);
}

TEST(RollbackEntries, CheckFindsEachFaultAndRecoveryMendsThoseOfTheSteps) {
  struct Case {
    Buffer entry;
    const char* cause;
    bool isMended = true;
  };
  for (const auto& [entry, cause, isMended] :
       {Case{{0, 0, 0}, "does not end at its tick"}, Case{{1, 1}, "out of range"},
        Case{{1, 0, 2}, "unknown kind"}, Case{{0, 0, 1, 5}, "ends early"},
        Case{{2}, "tick 1: it is final"},
        Case{{0, 0, 1, 1, 'p', 1, '{', 1, 1}, "tick 0: its rollbacks", false}}) {
    WholeReplay replay{{.model = {.commandSchema = Schema::json()}}};
    replay.addTick().rollbacks = entry;
    replay.addTick();
    const auto check = [](const Buffer& file) {
      Reader reader = readerOf(file);
      return checkIntegrity(reader);
    };
    EXPECT_THAT(messageOf([&] { check(replay.toRply()); }), HasSubstr(cause));
    if (!isMended) continue;
    EXPECT_EQ(check(prefixSavedFrom(replay.toRply()).toRply()), 2) << cause;
  }
}

TEST(PlayLog, RefusesCommandsThatWouldFillTheMemory) {
  const std::vector<Command> commands(limits::commandsPerTick);
  const std::vector<std::string> sources = {""};
  PlayLog log;
  ScratchBytes body;
  PlayLog::encode(body, {0}, {.tick = {0}, .commands = commands}, sources, false);
  log.add(body.bytes());
  for (int again = 0; again < 2; ++again) log.add(body.bytes());
  EXPECT_EQ(log.rollbacksOf({0}, false), DiscardedPlays{.lacksSteps = true}.encode({0}));
  PlayLog::encode(body, {0}, {.tick = {1}, .commands = commands}, sources, false);
  EXPECT_EQ(errorOf([&] { log.add(body.bytes()); }).code(), ErrorCode::Limit);
}

TEST(PlayLog, RefusesAMalformedPlayEvenIfItIsLaterDiscarded) {
  for (const Buffer& body : {Buffer{0, 0, 0, 0, 1, 0}, Buffer{0, 0, 0, 0, 0, 0, 0, 0},
                             Buffer{0, 0, 0, 1, 2, 0, 0, 0}, Buffer{0, 0, 0, 2, 1, 1, 0, 0, 0}})
    EXPECT_EQ(errorOf([&] { PlayLog().add(body); }).code(), ErrorCode::Corrupt);
}

}  // namespace
}  // namespace replay::test
