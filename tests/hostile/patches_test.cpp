// Damaged and hostile deltas, pieces and history entries, in blocks whose checksums are sound.

#include <gmock/gmock.h>

#include "container/messages.h"
#include "core/limits.h"
#include "limits_fixture.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

/// Like a chunk, a patch can be written as a list of varints.
Buffer patchOf(const Numbers& numbers) { return chunkOf(numbers); }

void addTicks(BlockWriter& blocks, std::uint64_t first, std::uint64_t count = 1) {
  blocks.add(BlockType::Commands, chunkOf({1, first, count, 0, 0}));
}

/// Adds a tick with a keyframe, which is a delta unless `baseDistance` is 0.
void addKeyframe(BlockWriter& blocks, std::uint32_t tick, Bytes save,
                 std::uint32_t baseDistance = 0) {
  addTicks(blocks, tick);
  const BlockType type = baseDistance == 0 ? BlockType::Keyframe : BlockType::KeyframeDelta;
  addMessage<format::Keyframe>(blocks, type, [&](format::Keyframe::Builder keyframe) {
    keyframe.setTick(tick);
    keyframe.setBaseDistance(baseDistance);
    keyframe.setSave(toData(save));
  });
}

void addHistory(BlockWriter& blocks, const Numbers& lengths, Bytes entries) {
  addMessage<format::History>(blocks, BlockType::History, [&](format::History::Builder history) {
    auto list = history.initLengths(lengths.size());
    for (unsigned tick = 0; tick < lengths.size(); ++tick) list.set(tick, lengths[tick]);
    history.setEntries(toData(entries));
  });
}

Buffer pieceOf(BlockType type, std::uint8_t flags, bool isLast, Bytes stored) {
  Buffer piece = {static_cast<std::uint8_t>(type), 0, flags, 0, static_cast<std::uint8_t>(isLast)};
  piece.insert(piece.end(), stored.begin(), stored.end());
  return piece;
}

/// Byte patches to a state of eight bytes, each with the reason why it is refused.
const std::pair<Numbers, const char*> badBytePatches[] = {
    {{limits::blockBytes + 1, 0}, "limit of 256 MiB"},
    {{limits::blockBytes, 0}, "expands too far"},
    {{9, 0}, "outside its state"},
    {{8, UINT64_MAX - 2, 1, 1, 0}, "outside its state"},  // Keeps 2^62 - 1 bytes.
    {{8, 2, 1, 0}, "outside its state"},                  // Moves to before the start.
    {{8, 4}, "ends wrongly"},
    {{8, 1, 8}, "ends early"},
    {{8, 0, 0}, "more data follows"},
};

class Patches : public Limits {
 protected:
  /// Writes a.rply: a sound header, and then what `add` adds.
  void writeReplay(const std::function<void(BlockWriter&)>& add) {
    writeBlocks([&](BlockWriter& blocks) {
      writeHeader(blocks, {.model = {.name = "game"}});
      add(blocks);
    });
  }

  /// The first tick's view is a null pointer. The second tick's entry is `kind`, and then `patch`.
  std::string refusalOfEntry(std::uint8_t kind, const Numbers& patch) {
    constexpr std::size_t wholeEntryBytes = 9;
    Numbers numbers(wholeEntryBytes);
    numbers.push_back(kind);
    numbers.insert(numbers.end(), patch.begin(), patch.end());
    const Buffer entries = patchOf(numbers);
    writeReplay([&](BlockWriter& blocks) {
      addTicks(blocks, 0, 2);
      addHistory(blocks, {wholeEntryBytes + 1, entries.size() - wholeEntryBytes + 1}, entries);
    });
    return refusal("replay state a.rply --at 1");
  }

  void writePieces(const std::vector<Buffer>& pieces) {
    writeReplay([&](BlockWriter& blocks) {
      addTicks(blocks, 0);
      blocks.addStored({BlockType::KeyframePromise});
      for (const Buffer& piece : pieces) blocks.addStored({BlockType::KeyframePiece, false, piece});
    });
  }
};

TEST_F(Patches, ASizeThatTheEditsDoNotGiveIsNotAllocated) {
  writeReplay([&](BlockWriter& blocks) {
    addKeyframe(blocks, 0, Buffer(limits::mebibyte));
    addKeyframe(blocks, 1, patchOf({limits::blockBytes, 0}), 1);
  });
  EXPECT_THAT(refusal(), HasSubstr("outside its state"));
}

TEST_F(Patches, ADeltaThatSkipsAKeyframeIsRefusedAtItsOwnBlock) {
  std::uint64_t offset = 0;
  writeReplay([&](BlockWriter& blocks) {
    addKeyframe(blocks, 0, Buffer(8));
    addKeyframe(blocks, 1, Buffer(8));
    offset = blocks.position().offset + Frame::bytes + chunkOf({1, 2, 1, 0, 0}).size();
    addKeyframe(blocks, 2, patchOf({8, 0}), 2);
    addTicks(blocks, 3);
  });
  EXPECT_THAT(refusal(),
              HasSubstr("byte " + std::to_string(offset) + ": a delta does not build on"));
}

TEST_F(Patches, ADeltaThatDoesNotFitItsBaseIsRefused) {
  for (const auto& bad : badBytePatches) {
    writeReplay([&](BlockWriter& blocks) {
      addKeyframe(blocks, 0, Buffer(8));
      addKeyframe(blocks, 1, patchOf(bad.first), 1);
    });
    EXPECT_THAT(refusal(), HasSubstr(bad.second));
  }
}

TEST_F(Patches, ALongChainIsNotFollowedInOrderOrAfterASeek) {
  writeReplay([&](BlockWriter& blocks) {
    addKeyframe(blocks, 0, Buffer(8));
    for (std::uint32_t tick = 1; tick < 20'000; ++tick)
      addKeyframe(blocks, tick, patchOf({8, 0}), 1);
  });
  EXPECT_THAT(refusal(), HasSubstr("chain of keyframes is too long"));
  EXPECT_THAT(refusal("replay state a.rply --at 19999"),
              HasSubstr("chain of keyframes is too long"));
}

TEST_F(Patches, PiecesHaveToMakeAKeyframe) {
  // A zstd frame that states a content size of 64 GiB.
  const Buffer bomb = {0x28, 0xb5, 0x2f, 0xfd, 0xc0, 0x58, 0, 0, 0, 0, 0x10, 0, 0, 0, 1, 0, 0};
  const auto part = [&](bool isLast, Bytes stored) {
    return pieceOf(BlockType::Keyframe, Frame::compressed, isLast, stored);
  };
  writePieces({part(false, Bytes(bomb).first(7)), part(true, Bytes(bomb).subspan(7))});
  EXPECT_THAT(refusal(), HasSubstr("expands past the limit of 256 MiB"));
  writePieces({Buffer(4)});
  EXPECT_THAT(refusal(), HasSubstr("belongs to no keyframe"));
  writePieces({pieceOf(BlockType::Commands, 0, true, {})});
  EXPECT_THAT(refusal(), HasSubstr("belongs to no keyframe"));
  writePieces({pieceOf(BlockType::Keyframe, 0, true, Buffer(16, 0xfe))});
  EXPECT_THAT(refusal(), HasSubstr("damaged at byte"));
}

TEST_F(Patches, PromisesThatAreNeverKeptAreReadInLinearTime) {
  constexpr std::uint64_t ticks = 50'000;
  writeReplay([&](BlockWriter& blocks) {
    for (std::uint64_t tick = 0; tick < ticks; ++tick) {
      addTicks(blocks, tick);
      blocks.addStored({BlockType::KeyframePromise});
      blocks.addStored(
          {BlockType::KeyframePiece, false, pieceOf(BlockType::Keyframe, 0, false, {})});
    }
  });
  const std::string summary = capped("replay inspect a.rply --json").out;
  EXPECT_EQ(jsonAt(summary, "ticks"), std::to_string(ticks));
  EXPECT_EQ(jsonAt(summary, "keyframes"), "0");
}

TEST_F(Patches, AHistoryBlocksLengthsAreCheckedBeforeTheyAreUsed) {
  const std::pair<Numbers, const char*> claims[] = {{{UINT32_MAX}, "ends early"},
                                                    {{1, 1}, "other ticks than its chunk"}};
  for (const auto& claim : claims) {
    writeReplay([&](BlockWriter& blocks) {
      addTicks(blocks, 0);
      addHistory(blocks, claim.first, {});
    });
    EXPECT_THAT(refusal(), HasSubstr(claim.second));
  }
}

TEST_F(Patches, AnEntryThatDoesNotFitTheViewIsRefused) {
  EXPECT_THAT(refusalOfEntry(3, {}), HasSubstr("unknown kind"));
  for (const auto& [patch, cause] : badBytePatches) {
    EXPECT_THAT(refusalOfEntry(1, patch), HasSubstr(cause));
  }
}

TEST_F(Patches, AMessagePatchCannotClaimSizeOrDepthWithoutEnd) {
  constexpr std::uint64_t longestList = (1 << 29) - 1;
  Numbers structsInStructs;
  for (int depth = 0; depth < 100'000; ++depth) {
    structsInStructs.insert(structsInStructs.end(), {2, 0, 1, 1});
  }
  const std::pair<Numbers, const char*> claims[] = {
      {{8, longestList, 0}, "outside its state"},  // Of words.
      {{10, 65535, 65535, 4, 3, 0, 3, 0, 3, 0, 3, 0, 0},
       "expands to over 1024 times"},                    // Of the largest structs.
      {{10, 0, 0, longestList, 0}, "outside its list"},  // Of empty structs.
      {structsInStructs, "nested more than 64 deep"},
      {{1, 0}, "changes what is not there"},
  };
  for (const auto& [patch, cause] : claims) EXPECT_THAT(refusalOfEntry(2, patch), HasSubstr(cause));
}

}  // namespace
}  // namespace replay::test
