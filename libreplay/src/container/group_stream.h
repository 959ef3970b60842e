#pragma once

#include <array>

#include "container/block_reader.h"
#include "container/crash_record.h"
#include "container/envelope.h"
#include "container/group_reader.h"
#include "container/index.h"
#include "container/keyframe_codec.h"
#include "container/play_log.h"

namespace replay {

/// Reads a file's groups of blocks in order, and checks that each continues the one before.
class GroupStream {
 public:
  /// Starts reading at `from`. `sources` are those that had joined before that point.
  GroupStream(BlockReader& blocks, const IndexEntry& from, Tick firstTick,
              std::span<const std::string> sources);

  void restart(const IndexEntry& from, std::span<const std::string> sources);

  /// Loads the next group. False at the end block, or where the input is cut off.
  bool advance();

  [[nodiscard]] GroupReader& group() { return group_; }
  /// The keyframe of the group's last tick, if it has one.
  [[nodiscard]] std::optional<StoredBlock>& storedKeyframe() { return storedKeyframe_; }
  /// Decodes that keyframe. Returns null if there is none. See KeyframeDecoder::decode().
  const Keyframe* decodeKeyframe(KeyframeDecoder& decoder,
                                 const std::function<void(Tick)>& loadBase = {});
  /// Where the next group starts.
  [[nodiscard]] const IndexEntry& nextEntry() const { return next_; }
  /// The sources that have joined up to the end of the current group.
  [[nodiscard]] const SourceList& sources() const { return sources_; }
  /// The sources that join during the current group.
  [[nodiscard]] std::span<const LateSource> joined() const { return joined_; }
  /// The plays that have been read, of ticks that have no group yet.
  [[nodiscard]] const PlayLog& plays() const { return plays_; }
  /// Whether the input stops before any block follows the group's chunk.
  [[nodiscard]] bool stopsAfterChunk() const { return stopsAfterChunk_; }
  [[nodiscard]] const Ending& ending() const { return ending_; }
  /// A seek may pass over a journal's crashes, so they are taken from a stream that has read it
  /// all.
  void takeCrashesFrom(const GroupStream& whole) { crashes_ = whole.crashes_; }
  [[nodiscard]] std::map<std::string, std::uint64_t> bytesByContent() const;

 private:
  std::optional<Bytes> take(const Frame& frame);
  void readBetweenGroups(const Frame& frame, Bytes body);
  void readOptional(const Frame& frame, Bytes body);
  void readGroup(Bytes commands);
  /// Returns false if the input ends there.
  bool readOutcomes();
  void readEnd(Bytes body);

  BlockReader& blocks_;
  Tick firstTick_;
  IndexEntry next_;
  GroupReader group_;
  std::optional<StoredBlock> storedKeyframe_;
  std::uint64_t keyframeOffset_ = 0;
  SourceList sources_;
  std::vector<LateSource> joined_;
  PlayLog plays_;
  bool stopsAfterChunk_ = false;
  Ending ending_;
  UnknownBlockCollector unknownBlocks_;
  LastCrashesBlock crashes_;
  // Indexed by block type. All unknown types are counted at index 0.
  std::array<std::uint64_t, static_cast<std::size_t>(BlockType::FirstUnassigned)> bytesRead_{};
};

}  // namespace replay
