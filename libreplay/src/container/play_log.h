#pragma once

#include <deque>
#include <functional>

#include "container/scratch_bytes.h"
#include "container/source_list.h"
#include "container/tick_buffer.h"

namespace replay {

/// Follows the Play blocks of a journal, and knows the last play of each tick that has no group
/// yet. The recorder and the reader both use it, so they agree on what was discarded.
class PlayLog {
 public:
  /// What a tick's play has told, and its group tells only after the chunk.
  struct Remainder {
    /// The result borrows from this object.
    [[nodiscard]] TickRecord addTo(TickRecord record) const {
      record.microseconds = microseconds;
      record.rollbacks = rollbacks;
      return record;
    }

    std::optional<std::uint32_t> microseconds;
    std::optional<Buffer> rollbacks;
  };

  /// Makes `body` that of a Play block. `isReloaded` says that the game has loaded the very state
  /// that it was in.
  static void encode(ScratchBytes& body, Tick firstPredicted, const TickRecord& tick,
                     std::span<const std::string> sources, bool isReloaded);
  /// The same for a block that only confirms ticks.
  static void encodeConfirmation(ScratchBytes& body, Tick firstPredicted);

  /// Takes a Play block's body. Throws Error (Corrupt or Limit).
  void add(Bytes body);
  /// Forgets the plays before `tick`.
  void dropBefore(Tick tick);
  /// The same, where a chunk that ends before `tick` was read.
  void passChunk(Tick tick);
  /// It is of that chunk's last tick, for a journal that stops just after the chunk.
  [[nodiscard]] const Remainder& remainder() const { return remainder_; }
  /// The value for TickRecord::rollbacks.
  [[nodiscard]] std::optional<Buffer> rollbacksOf(Tick tick, bool isPredicted) const;

  /// Gives Play blocks that tell another log all that this one knows.
  void repeat(const std::function<void(Bytes body)>& write) const;
  /// The last plays from `tick` on, which end a journal that was cut off. Their new sources are
  /// added to `sources`. Throws Error (Corrupt or Limit).
  [[nodiscard]] std::vector<TickBuffer> ticksFrom(Tick tick, SourceList& sources) const;

 private:
  struct Play {
    std::vector<std::string> joined;
    Buffer before;                ///< The steps since the last play of the tick before.
    Buffer own;                   ///< The step of this play.
    std::size_t itemsBefore = 0;  ///< See DiscardedPlays::items().
    std::size_t commands = 0;
    std::optional<std::uint32_t> microseconds;
    bool lacksSteps = false;

    /// About what its tick takes in memory.
    [[nodiscard]] std::size_t size() const {
      std::size_t bytes = before.size() + own.size() + 128 * (commands + joined.size());
      for (const std::string& name : joined) bytes += name.size();
      return bytes;
    }
  };

  [[nodiscard]] Tick end() const { return first_ + std::ssize(plays_); }
  void discardFrom(Tick tick, Play& next);

  std::deque<Play> plays_;
  Tick first_;
  Tick firstPredicted_;
  std::size_t bytes_ = 0;
  Remainder remainder_;
};

}  // namespace replay
