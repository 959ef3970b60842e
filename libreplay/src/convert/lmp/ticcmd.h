#pragma once

// One player's command in one tic, as a demo stores it.

#include "container/tick_buffer.h"
#include "convert/lmp/demo_header.h"

namespace replay::lmp {

/// Where a command would start, it ends the demo.
constexpr std::uint8_t endMarker = 0x80;
constexpr std::size_t longestCommand = 12;

/// Ticcmd, less the groups that `layout` lacks.
Schema commandSchema(const Layout& layout);

/// The size of the command that `bytes` start with, which is over theirs if it is cut off.
std::size_t commandSize(const Layout& layout, Bytes bytes);
void readCommand(const Layout& layout, Bytes bytes, SourceId source, TickBuffer& tick);
/// Replaces `out`. An empty `payload` stands for a player who does nothing.
void writeCommand(const Layout& layout, Bytes payload, Buffer& out);

}  // namespace replay::lmp
