#pragma once

// History that a journal gets after its ticks, when a game reports a desync.

#include "container/block_reader.h"
#include "replay/records.h"

namespace replay {

/// The content of a LateHistory block.
struct HistoryRun {
  void add(std::optional<Bytes> entry);
  [[nodiscard]] Buffer encode() const;

  Tick first;
  std::vector<std::uint32_t> lengths;  ///< Each is one more than its entry's, or 0 for none.
  Buffer entries;
};

/// Gives a journal's ticks their late history. It borrows `blocks`, and leaves its position alone.
class LateHistory {
 public:
  /// `blocks` stands just after the header. It is searched only if it can seek, and if the next
  /// block announces late history. Damage is skipped, and left for the reader to meet.
  explicit LateHistory(BlockReader& blocks);

  /// Whether the .rply file that `input` starts with may have some. It takes nothing from `input`.
  static bool isAnnouncedIn(BufferedInput& input);

  /// Throws Error (Corrupt or Limit) for a block that the search would skip as damaged.
  static void check(const Frame& frame, Bytes body);

  /// The result is valid until the next call. Throws Error.
  const TickRecord& addTo(const TickRecord& record) {
    return places_.empty() ? record : merge(record);
  }

 private:
  struct Place {
    Tick first;
    Tick end;
    BlockPosition position;
  };

  const TickRecord& merge(const TickRecord& record);
  /// Notes the places of the blocks from here on.
  void search();
  /// Reads the next block.
  void load();

  BlockReader& blocks_;
  std::vector<Place> places_;  // In the order of their ticks.
  Tick first_;                 // These three are of the block that was loaded last.
  Buffer bytes_;
  std::vector<std::optional<Bytes>> entries_;
  TickRecord record_;
};

}  // namespace replay
