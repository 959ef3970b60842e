#include <gmock/gmock.h>

#include "container/block_writer.h"
#include "container/group_stream.h"
#include "container/journal.h"
#include "container/recovery.h"
#include "container/repack.h"
#include "fixtures/random_replay.h"
#include "os/memory_io.h"
#include "support/errors.h"

namespace replay::test {
namespace {

/// A keyframe of 300 KB in every other tick, each a little different from the one before.
WholeReplay largeReplay(int keyframes, bool canResume = true) {
  Random random(1);
  Buffer state = randomBytes(random, 300'000, 300'000);
  WholeReplay replay;
  for (int count = 0; count < keyframes; ++count) {
    for (int change = 0; change < 100; ++change) ++state[random() % state.size()];
    state.insert(state.begin() + 500, count % 3, 9);
    replay.addTick();
    replay.addTick().keyframe =
        canResume ? Keyframe{state, Buffer(count, 1)} : Keyframe{{}, state, false};
  }
  return replay;
}

std::vector<std::optional<Keyframe>> keyframesIn(const WholeReplay& replay) {
  std::vector<std::optional<Keyframe>> keyframes;
  keyframes.reserve(replay.ticks.size());
  for (const TickBuffer& tick : replay.ticks) keyframes.push_back(tick.keyframe);
  return keyframes;
}

/// Where each block of that type starts.
std::vector<std::size_t> offsetsOf(BlockType type, Bytes file) {
  std::vector<std::size_t> offsets;
  BlockReader blocks(std::make_unique<MemoryInput>(file));
  while (const auto frame = blocks.peek()) {
    if (frame->type == type) offsets.push_back(blocks.position().offset);
    blocks.takeStored(*frame);
  }
  return offsets;
}

Buffer journalWithLateKeyframes(const WholeReplay& replay) {
  Buffer file;
  Journal journal(std::make_unique<MemoryOutput>(file), replay.header);
  for (TickBuffer tick : replay.ticks) {
    journal.begin(tick.record());
    journal.end(tick, true);
  }
  journal.finish({});
  return file;
}

TEST(LargeKeyframes, AreDeltasInShortChainsAndComeBackFromAnySeek) {
  const WholeReplay replay = largeReplay(20);
  const Buffer file = replay.toRply();
  EXPECT_EQ(offsetsOf(BlockType::Keyframe, file).size(), 2);
  EXPECT_LT(file.size(), 700'000);
  EXPECT_TRUE(keyframesIn(WholeReplay::fromRply(file)) == keyframesIn(replay));
  for (const Buffer& each : {file, journalWithLateKeyframes(replay)}) {
    Reader reader = readerOf(each);
    for (const std::int64_t tick : {31, 3, 39, 33, 35, 1}) {
      ASSERT_EQ(reader.keyframeAtOrBefore({tick}), Tick{tick});
      reader.seek({tick});
      ASSERT_TRUE(*reader.next()->keyframe == replay.ticks[tick].keyframe) << tick;
    }
  }
}

TEST(LargeKeyframes, ThatAreViewsAloneAreNotOfferedToASeek) {
  const WholeReplay replay = largeReplay(4, false);
  const Buffer file = replay.toRply();
  EXPECT_LT(file.size(), 320'000);
  Reader reader = readerOf(file);
  EXPECT_EQ(reader.keyframeAtOrBefore({7}), std::nullopt);
  reader.seek({7});
  EXPECT_TRUE(*reader.next()->keyframe == replay.ticks[7].keyframe);
}

TEST(LargeKeyframes, ThatCameLateArePackedAsIfTheyHadNot) {
  const WholeReplay replay = largeReplay(18);
  const Buffer journal = journalWithLateKeyframes(replay);
  EXPECT_EQ(offsetsOf(BlockType::KeyframePromise, journal).size(), 18);
  Buffer packed;
  repack(std::make_unique<MemoryInput>(journal), std::make_unique<MemoryOutput>(packed),
         Compression::Fast);
  EXPECT_TRUE(packed == replay.toRply());
}

TEST(LargeKeyframes, ThatACrashCutOffCostNoTick) {
  const Buffer journal = journalWithLateKeyframes(largeReplay(2));
  const std::size_t lastPiece = offsetsOf(BlockType::KeyframePiece, journal).back();
  for (const std::size_t size : {lastPiece, lastPiece + 40}) {
    const WholeReplay cut = WholeReplay::fromRply(Bytes(journal).first(size));
    ASSERT_EQ(cut.ticks.size(), 4);
    EXPECT_FALSE(cut.ending.complete);
    EXPECT_TRUE(cut.ticks[1].keyframe && !cut.ticks[3].keyframe);
  }
}

TEST(LargeKeyframes, DamageToOneDeltaCostsOnlyTheRestOfItsChain) {
  const WholeReplay replay = largeReplay(20);
  Buffer file = replay.toRply();
  file[offsetsOf(BlockType::KeyframeDelta, file)[4] + 40] ^= 1;
  EXPECT_EQ(errorOf([&] { WholeReplay::fromRply(file); }).code(), ErrorCode::Corrupt);

  Buffer saved;
  const Recovery recovery =
      recover(std::make_unique<MemoryInput>(file), [&](const Header& header, bool /*isClip*/) {
        return std::make_unique<Writer>(std::make_unique<MemoryOutput>(saved), header);
      });
  EXPECT_EQ(recovery.runs.size(), 1);
  auto expected = keyframesIn(replay);
  for (std::size_t keyframe = 5; keyframe < 16; ++keyframe) expected[2 * keyframe + 1].reset();
  EXPECT_TRUE(keyframesIn(WholeReplay::fromRply(saved)) == expected);
}

TEST(LargeKeyframes, WithoutTheirBaseAreDamageUnlessItLiesBeforeTheReplay) {
  const WholeReplay replay = largeReplay(3);
  KeyframeEncoder encoder(Compression::Fast);
  std::vector<StoredBlock> blocks;
  for (const std::int64_t tick : {1, 3, 5})
    blocks.push_back(
        encoder.encode({tick}, replay.ticks[tick].keyframe.value_or(Keyframe())).copy());
  work::Meter meter;
  EXPECT_THAT(messageOf([&] { KeyframeDecoder(Header()).decode(blocks[1], meter); }),
              testing::HasSubstr("is missing"));
  KeyframeDecoder joinedLate({.firstTick = {2}});
  EXPECT_EQ(joinedLate.decode(blocks[1], meter), nullptr);
  EXPECT_EQ(joinedLate.decode(blocks[2], meter), nullptr);
}

}  // namespace
}  // namespace replay::test
