#include <gmock/gmock.h>

#include <deque>

#include "container/block.h"
#include "container/recovery.h"
#include "core/endian.h"
#include "fixtures/counter.h"
#include "fixtures/random_replay.h"
#include "os/memory_io.h"
#include "support/errors.h"
#include "verify/integrity.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

bool passesCheck(Bytes file) {
  Reader reader = readerOf(file);
  checkIntegrity(reader);
  return reader.ending().complete;
}

struct Recovered {
  Recovery recovery;
  std::deque<Buffer> files;
};

Recovered recovered(Bytes file) {
  Recovered result;
  result.recovery = recover(std::make_unique<MemoryInput>(file), [&](const Header& header, bool) {
    return std::make_unique<Writer>(std::make_unique<MemoryOutput>(result.files.emplace_back()),
                                    header);
  });
  return result;
}

/// Splits a file into its preamble and its blocks.
std::vector<Buffer> piecesOf(Bytes file) {
  std::vector<Buffer> pieces = {toBuffer(file.first(preambleBytes))};
  for (file = file.subspan(preambleBytes); !file.empty();
       file = file.subspan(pieces.back().size())) {
    pieces.push_back(toBuffer(file.first(Frame::bytes + loadLittle<std::uint32_t>(&file[8]))));
  }
  return pieces;
}

Buffer joined(const std::vector<Buffer>& pieces) {
  Buffer file;
  for (const Buffer& piece : pieces) file.insert(file.end(), piece.begin(), piece.end());
  return file;
}

/// Expects each tick of `part` to have the same commands as that tick of `whole`.
void expectCommandsOf(WholeReplay whole, WholeReplay part) {
  for (TickBuffer& tick : part.ticks) {
    TickBuffer& original = whole.ticks.at(tick.tick - whole.header.firstTick);
    ASSERT_EQ(describe({.commands = tick.record().commands}),
              describe({.commands = original.record().commands}));
  }
}

TEST(Damage, EveryFlippedByteIsReportedAsDamage) {
  Buffer file = randomReplay(1, 30).toRply();
  ASSERT_TRUE(passesCheck(file));
  for (std::size_t offset = 0; offset < file.size(); ++offset) {
    for (const std::uint8_t flip : {0x01, 0xff}) {
      file[offset] ^= flip;
      ASSERT_EQ(errorOf([&] { passesCheck(file); }).code(), ErrorCode::Corrupt) << offset;
      file[offset] ^= flip;
    }
  }
}

TEST(Damage, NoDroppedRepeatedOrSwappedBlockReadsAsValid) {
  const std::vector<Buffer> pieces = piecesOf(randomReplay(1, 30).toRply());
  for (std::size_t index = 1; index + 1 < pieces.size(); ++index) {
    SCOPED_TRACE(index);
    std::vector<Buffer> changed = pieces;
    std::swap(changed[index], changed[index + 1]);
    EXPECT_THROW(passesCheck(joined(changed)), Error);
    changed.erase(changed.begin() + index + 1);
    EXPECT_THROW(passesCheck(joined(changed)), Error);
    changed.insert(changed.begin() + index, 2, pieces[index]);
    EXPECT_THROW(passesCheck(joined(changed)), Error);
  }
}

TEST(Damage, TheErrorNamesTheOffsetAndTheRemedy) {
  std::vector<Buffer> pieces = piecesOf(recordCounter(30).toRply());
  pieces[2].back() ^= 1;
  const std::size_t offset = pieces[0].size() + pieces[1].size();
  EXPECT_THAT(messageOf([&] { passesCheck(joined(pieces)); }),
              AllOf(HasSubstr("at byte " + std::to_string(offset)), HasSubstr("replay recover")));
}

TEST(Damage, ATailOfZerosIsACutWhereverItStartsInAFileOrAPipe) {
  struct Pipe final : Input {
    explicit Pipe(Bytes bytes) : file(bytes) {}
    [[nodiscard]] const std::string& name() const override { return file.name(); }
    std::size_t read(std::span<std::uint8_t> buffer) override { return file.read(buffer); }
    MemoryInput file;
  };
  Buffer journal;
  Recorder recorder(std::make_unique<MemoryOutput>(journal), {});
  const std::size_t headerEnd = journal.size();
  for (int tick = 0; tick < 4; ++tick) {
    recorder.add(recorder.source("p1"), asBytes("up"));
    recorder.beginTick();
    recorder.setHash(UINT64_MAX);
  }
  for (std::size_t size = headerEnd; size < journal.size(); ++size) {
    for (const std::size_t extra : {0, 70'000}) {
      SCOPED_TRACE(size);
      Buffer file = toBuffer(Bytes(journal).first(size));
      const std::size_t ticks = WholeReplay::fromRply(file).ticks.size();
      file.resize(journal.size() + extra);
      Reader pipe(std::make_unique<Pipe>(file));
      for (const WholeReplay& read : {WholeReplay::fromRply(file), WholeReplay::read(pipe)}) {
        ASSERT_EQ(read.ticks.size(), ticks);
        ASSERT_FALSE(read.ending.complete);
      }
      ASSERT_EQ(recovered(file).recovery.runs.front().ticks, ticks);
      file.push_back(1);
      ASSERT_EQ(errorOf([&] { passesCheck(file); }).code(), ErrorCode::Corrupt);
    }
  }
}

TEST(Recover, GivesASoundFileOrNothingAtEveryCutLength) {
  const WholeReplay whole = randomReplay(1, 30);
  const Buffer file = whole.toRply();
  const std::size_t headerEnd = preambleBytes + piecesOf(file)[1].size();
  std::size_t mostTicks = 0;
  for (std::size_t size = 0; size < file.size(); ++size) {
    SCOPED_TRACE(size);
    const Bytes cut = Bytes(file).first(size);
    if (size < headerEnd) {
      ASSERT_EQ(errorOf([&] { recovered(cut); }).code(), ErrorCode::Incomplete);
      continue;
    }
    ASSERT_FALSE(passesCheck(cut));
    const Recovered result = recovered(cut);
    const std::size_t ticks = WholeReplay::fromRply(cut).ticks.size();
    ASSERT_GE(ticks, std::exchange(mostTicks, ticks));
    ASSERT_EQ(result.recovery.losses.size(), 1);
    ASSERT_EQ(result.recovery.runs.front().ticks, ticks);
    ASSERT_EQ(result.files.size(), ticks == 0 ? 0 : 1);
    if (ticks == 0) continue;
    ASSERT_TRUE(passesCheck(result.files.front()));
    expectCommandsOf(whole, WholeReplay::fromRply(result.files.front()));
  }
  EXPECT_EQ(mostTicks, whole.ticks.size());
}

TEST(Recover, NeverInventsACommandWhicheverByteIsFlipped) {
  const WholeReplay whole = randomReplay(1, 30);
  Buffer file = whole.toRply();
  for (std::size_t offset = preambleBytes + piecesOf(file)[1].size(); offset < file.size();
       offset += 3) {
    SCOPED_TRACE(offset);
    file[offset] ^= 0x40;
    const Recovered result = recovered(file);
    ASSERT_FALSE(result.recovery.losses.empty());
    ASSERT_FALSE(result.files.empty());
    for (const Buffer& part : result.files) {
      ASSERT_TRUE(passesCheck(part));
      expectCommandsOf(whole, WholeReplay::fromRply(part));
    }
    file[offset] ^= 0x40;
  }
}

TEST(Recover, KeepsThePrefixAndMakesAClipOfWhatFollowsALostChunk) {
  const WholeReplay whole = recordCounter(40);
  std::vector<Buffer> pieces = piecesOf(whole.toRply());
  int chunks = 0;
  for (Buffer& piece : pieces) {
    if (loadLittle<BlockType>(&piece[4]) == BlockType::Commands && ++chunks == 2) piece.back() ^= 1;
  }
  const Recovered result = recovered(joined(pieces));
  ASSERT_EQ(result.files.size(), 2);
  EXPECT_EQ(result.recovery.losses.at(0).from, Tick{10});
  EXPECT_EQ(result.recovery.losses.at(0).to, Tick{19});
  EXPECT_EQ(WholeReplay::fromRply(result.files[0]).ticks.size(), 10);
  const WholeReplay clip = WholeReplay::fromRply(result.files[1]);
  EXPECT_EQ(clip.header.firstTick, Tick{20});
  EXPECT_EQ(clip.header.startState, whole.ticks[19].keyframe.value_or(Keyframe()).save);
  EXPECT_EQ(clip.ticks.size(), 20);
}

TEST(Recover, LeavesASoundFileAsItIs) {
  const Buffer file = randomReplay(2, 50).toRply();
  const Recovered result = recovered(file);
  EXPECT_TRUE(result.recovery.losses.empty());
  EXPECT_THAT(result.files, ::testing::ElementsAre(file));
}

}  // namespace
}  // namespace replay::test
