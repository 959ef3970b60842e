#pragma once

#include <vector>

#include "container/block.h"
#include "container/chunk_decoder.h"
#include "container/hash_shape.h"
#include "container/record_work.h"
#include "container/source_list.h"

namespace replay {

/// Decodes one group of blocks: a chunk of commands, and the other records of its ticks. The load
/// functions throw Error (Corrupt) for an invalid block. After that, at() cannot fail.
class GroupReader {
 public:
  /// Starts a new group. This and loadOutcome() charge `meter` for the records.
  void loadCommands(Bytes body, work::Meter& meter);
  /// Adds a block for which isOutcome() holds. False if it belongs to another chunk.
  bool loadOutcome(BlockType type, Bytes body, work::Meter& meter);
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
    record_.hashes = lists_[kind::Hashes()].at(offset);
    if (hasMoreThanHashes_) fillOtherRecords(offset);
    return record_;
  }

 private:
  /// The records of one kind, in the order of their ticks.
  template <typename Kind>
  class TimedList {
    using T = typename Kind::Record;

   public:
    void add(std::uint64_t tick, std::uint32_t tickCount, T value) {
      if (tick >= tickCount || (!ticks_.empty() && tick < ticks_.back())) {
        malformed("a record lies outside its chunk or out of order");
      }
      ticks_.push_back(static_cast<std::uint32_t>(tick));
      values_.push_back(std::move(value));
    }
    std::span<const T> at(std::uint32_t tick) {
      if (ticks_.empty()) return {};
      const std::size_t count = ticks_.size();
      while (next_ < count && ticks_[next_] < tick) ++next_;
      const std::size_t first = next_;
      while (next_ < count && ticks_[next_] == tick) ++next_;
      return {values_.data() + first, next_ - first};
    }
    /// A quicker at(), for a kind of which a tick has at most one.
    const T* onlyOneAt(std::uint32_t tick) {
      for (; next_ < ticks_.size() && ticks_[next_] <= tick; ++next_) {
        if (ticks_[next_] == tick) return &values_[next_++];
      }
      return nullptr;
    }
    [[nodiscard]] std::span<const T> all() const { return values_; }
    void clear() {
      ticks_.clear();
      values_.clear();
      next_ = 0;
    }

    Buffer bytes;  ///< The records may borrow from these.

   private:
    std::vector<std::uint32_t> ticks_;
    std::vector<T> values_;
    std::size_t next_ = 0;
  };

  bool loadRecords(BlockType type, Bytes body);
  [[nodiscard]] std::uint64_t workOf(BlockType type) const;
  bool loadNotes(Bytes body);
  bool loadHashes(Bytes body);
  template <typename Kind>
  bool loadEntries(TimedList<Kind>& list, Bytes body);
  void fillOtherRecords(std::uint32_t tick);

  ChunkDecoder chunk_;
  BlockType lastLoaded_ = BlockType::Commands;
  ByKind<TimedList> lists_;
  std::vector<HashShape> hashShapes_;
  bool hasMoreThanHashes_ = false;  // In most groups, the other lists are empty.
  TickRecord record_;
};

struct JoinedSources {
  std::size_t firstId = 0;
  std::vector<LateSource> sources;
};
JoinedSources decodeSources(Bytes body);

/// Whether a block is one that GroupReader::loadOutcome() takes.
constexpr bool isOutcome(BlockType type) {
  bool isOne = type == BlockType::SpanHashes;
  forEachKind<kind::Joins, kind::Keyframes>([&](auto each) { isOne |= each.facts.block == type; });
  return isOne;
}

}  // namespace replay
