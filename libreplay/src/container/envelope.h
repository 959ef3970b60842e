#pragma once

// The blocks around a replay's ticks: its header and its ending.

#include <set>

#include "container/block_reader.h"
#include "container/block_writer.h"
#include "replay/records.h"

namespace replay {

/// Throws Error (BadInput) if the header breaks a rule of the format.
void writeHeader(BlockWriter& blocks, const Header& header);
/// Throws Error with the file's name in its message.
Header readHeader(BlockReader& blocks);

/// Writes the attachments, and the unknown blocks that are safe to copy.
void writeEnding(BlockWriter& blocks, const Ending& ending);
void readTrailer(Bytes body, Ending& ending);

/// Collects blocks of unknown types into an Ending. A block that is safe to copy is kept with its
/// body. The others are dropped, and only their types are listed, once each.
class UnknownBlockCollector {
 public:
  /// Throws Error (Unsupported) if the block is required.
  void add(const Frame& frame, Bytes body, Ending& ending);

 private:
  std::size_t keptBytes_ = 0;
  std::set<std::uint16_t> droppedTypes_;
};

}  // namespace replay
