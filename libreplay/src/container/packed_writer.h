#pragma once

#include "container/group_writer.h"
#include "container/index.h"
#include "container/keyframe_codec.h"
#include "container/tick_order.h"

namespace replay {

/// Writes ticks in large groups, and an index. This is what Writer does.
class PackedWriter {
 public:
  PackedWriter(std::unique_ptr<Output> output, const Header& header, Compression compression);

  /// `stored` gives the tick a keyframe that is encoded already. Use it for all keyframes or none.
  void write(const TickRecord& record, const StoredBlock* stored = nullptr);
  void finish(const Ending& ending);

 private:
  /// Larger groups compress better; smaller ones seek faster and take less memory.
  struct GroupSize {
    std::size_t commands;
    std::size_t bytes;
    std::int64_t ticks;
  };
  static constexpr GroupSize fastGroup{5 << 12, 1 << 20, 1 << 14};
  static constexpr GroupSize maxGroup{1 << 18, 6 << 20, 1 << 18};

  void requireSound() const;
  void closeGroup(Tick last, std::optional<BorrowedBlock> keyframe = {},
                  std::size_t keyframeSize = 0);

  BlockWriter blocks_;
  GroupWriter group_;
  KeyframeEncoder keyframes_;
  IndexWriter index_;
  TickOrder order_;
  GroupSize size_;
  std::optional<Tick> lastKeyframe_;
  bool isHalfWritten_ = false;
};

}  // namespace replay
