#pragma once

// The blocks around a replay's ticks: its header and its ending.

#include "container/block_reader.h"
#include "container/block_writer.h"
#include "replay/records.h"

namespace replay {

/// Throws Error (BadInput) if the header breaks a rule of the format.
void writeHeader(BlockWriter& blocks, const Header& header);
/// Its errors name the file.
Header readHeader(BlockReader& blocks);

/// Writes the attachments, and the unknown blocks that are safe to copy.
void writeEnding(BlockWriter& blocks, const Ending& ending);
void readTrailer(Bytes body, Ending& ending);
/// Throws Error (Unsupported) if the block is required.
void noteUnknownBlock(const Frame& frame, Bytes body, Ending& ending);

}  // namespace replay
