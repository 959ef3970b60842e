#pragma once

#include "container/group_writer.h"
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
  /// Queues the rest of the tick that begin() started: its notes, hashes and keyframe.
  void end(const TickRecord& record);
  /// Writes what is queued to the output.
  void flush() { blocks_.flush(); }
  /// Writes the ending and the end block.
  void finish(const Ending& ending);
  void commit() { blocks_.commit(); }

 private:
  BlockWriter blocks_;
  GroupWriter group_;
  TickOrder order_;
};

}  // namespace replay
