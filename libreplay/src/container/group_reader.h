#pragma once

#include <vector>

#include "container/block.h"
#include "container/chunk_decoder.h"
#include "container/hash_shape.h"
#include "container/source_list.h"

namespace replay {

/// Decodes one group of blocks: a chunk of commands, and its notes, hashes and history. The load
/// functions throw Error (Corrupt) for an invalid block. After that, at() cannot fail.
class GroupReader {
 public:
  /// Starts a new group.
  void loadCommands(Bytes body);
  /// Adds a Notes, Hashes or History block. False if it belongs to another chunk.
  bool loadOutcome(BlockType type, Bytes body);
  /// Sets the sources that join during this group. `sourcesBefore` is how many had joined earlier.
  void setJoined(std::span<const LateSource> joined, std::size_t sourcesBefore);

  [[nodiscard]] Tick firstTick() const { return chunk_.firstTick(); }
  /// One past the group's last tick.
  [[nodiscard]] Tick endTick() const { return chunk_.firstTick() + chunk_.ticks(); }
  [[nodiscard]] std::size_t sourcesUsed() const { return chunk_.sourcesUsed(); }

  /// Ticks must be requested in increasing order. The record is valid until the next call.
  const TickRecord& at(Tick tick, const Keyframe* keyframe = nullptr) {
    const auto offset = static_cast<std::uint32_t>(tick - firstTick());
    record_.tick = tick;
    record_.keyframe = keyframe;
    record_.commands = chunk_.commandsAt(offset);
    record_.hashes = hashes_.at(offset);
    if (hasMoreThanHashes_) fillOtherRecords(offset);
    return record_;
  }

 private:
  /// Values in the order of their ticks.
  template <typename T>
  class TimedList {
   public:
    void add(std::uint64_t tick, std::uint32_t tickCount, T value) {
      if (tick >= tickCount || (!ticks_.empty() && tick < ticks_.back())) {
        malformed("a record lies outside its chunk or out of order");
      }
      ticks_.push_back(static_cast<std::uint32_t>(tick));
      values_.push_back(std::move(value));
    }
    std::span<const T> at(std::uint32_t tick) {
      const std::size_t count = ticks_.size();
      while (next_ < count && ticks_[next_] < tick) ++next_;
      const std::size_t first = next_;
      while (next_ < count && ticks_[next_] == tick) ++next_;
      return {values_.data() + first, next_ - first};
    }
    void clear() {
      ticks_.clear();
      values_.clear();
      next_ = 0;
    }

   private:
    std::vector<std::uint32_t> ticks_;
    std::vector<T> values_;
    std::size_t next_ = 0;
  };

  bool loadNotes(Bytes body);
  bool loadHashes(Bytes body);
  bool loadHistory(Bytes body);
  void fillOtherRecords(std::uint32_t tick);

  ChunkDecoder chunk_;
  BlockType lastLoaded_ = BlockType::Commands;
  TimedList<Hash> hashes_;
  std::vector<HashShape> hashShapes_;
  Buffer hashValues_;

  bool hasMoreThanHashes_ = false;  // Whether any member below is in use. In most groups, none is.
  TimedList<std::string> joined_;
  TimedList<Rejection> rejections_;
  TimedList<Marker> markers_;
  TimedList<Attachment> attachments_;
  std::vector<std::uint32_t> tickLengths_;
  std::vector<std::optional<Bytes>> history_;  // Empty, or one for each tick.
  Buffer historyBytes_;

  TickRecord record_;
};

struct JoinedSources {
  std::size_t firstId = 0;
  std::vector<LateSource> sources;
};
JoinedSources decodeSources(Bytes body);

/// Whether a block is one that GroupReader::loadOutcome() takes.
constexpr bool isOutcome(BlockType type) {
  return type == BlockType::Notes || type == BlockType::Hashes || type == BlockType::History ||
         type == BlockType::SpanHashes;
}

}  // namespace replay
