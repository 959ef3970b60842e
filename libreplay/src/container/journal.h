#pragma once

#include "container/group_writer.h"
#include "container/tick_order.h"

namespace replay {

/// Writes a live recording, a tick to a group, so that a crash loses no command. The result is an
/// ordinary .rply file, only larger and with no index.
class Journal {
 public:
  /// Checks and queues the header, and does not touch `output` yet.
  Journal(std::unique_ptr<Output> output, const Header& header);

  /// Hands the tick's sources and commands to the output, with the outcome of the tick before.
  void begin(const TickRecord& record);
  /// Queues the rest of the record that was begun.
  void end(const TickRecord& record);
  /// Hands on what is queued.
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
