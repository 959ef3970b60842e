#pragma once

#include <chrono>
#include <future>

#include "container/group_writer.h"
#include "container/keyframe_codec.h"
#include "container/tick_buffer.h"
#include "container/tick_order.h"

namespace replay {

/// Writes a live recording with one group of blocks per tick, so that a crash loses no command. The
/// result is an ordinary .rply file, only larger and with no index.
class Journal {
 public:
  /// Checks and queues the header, and does not touch `output` yet.
  Journal(std::unique_ptr<Output> output, const Header& header);

  /// Writes the tick's new sources and commands, along with whatever end() queued for the tick
  /// before.
  void begin(const TickRecord& record);
  /// Queues the rest of the tick that begin() started, and takes its keyframe away from it. With
  /// `inBackground`, a large keyframe is compressed on another thread and written during later
  /// ticks.
  void end(TickBuffer& tick, bool inBackground);
  /// Whether a keyframe is still being compressed or written. The next one would have to wait for
  /// it.
  [[nodiscard]] bool isBusy() const { return compressing_.valid() || late_; }
  /// Waits for that keyframe, and writes it.
  void completeKeyframe();

  /// Writes what is queued to the output.
  void flush() { blocks_.flush(); }
  /// Writes the ending and the end block.
  void finish(const Ending& ending);
  void commit() { blocks_.commit(); }
  [[nodiscard]] const std::string& name() const { return blocks_.name(); }

 private:
  using Clock = std::chrono::steady_clock;

  bool queuePiece();

  BlockWriter blocks_;
  GroupWriter group_;
  TickOrder order_;
  KeyframeEncoder encoder_{Compression::Fast};
  std::optional<StoredBlock> late_;  // The keyframe whose pieces are being written.
  std::size_t lateOffset_ = 0;
  Clock::time_point nextPieceTime_;
  std::future<StoredBlock> compressing_;  // It uses encoder_, so it has to be destroyed first.
};

}  // namespace replay
