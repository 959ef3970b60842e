#pragma once

// What the filters that change a replay's commands share.

#include "container/tick_buffer.h"
#include "core/commands.h"

namespace replay {

/// Copies all of `record` but its commands and their rejections.
inline void assignWithoutCommands(TickBuffer& tick, TickRecord record) {
  record.commands = {};
  record.rejections = {};
  tick.assign(record);
}

/// Adds `command` in place of the one at `position` in `record`, with the rejection of that one.
inline void addInPlaceOf(TickBuffer& tick, const Command& command, const TickRecord& record,
                         std::size_t position) {
  if (const std::string* reason = rejectionOf(record, position))
    tick.rejections.push_back({static_cast<std::uint32_t>(tick.commandCount()), *reason});
  tick.addCommand(command.source, command.payload);
}

/// Removes all that the game gave in this tick, which other commands would not have led to. Returns
/// whether there was any.
inline bool dropOutcomes(TickBuffer& tick) {
  const bool hadAny =
      !tick.record().hashes.empty() || !tick.rejections.empty() || tick.keyframe || tick.history;
  tick.clearHashes();
  tick.rejections.clear();
  tick.keyframe.reset();
  tick.history.reset();
  return std::erase_if(tick.markers, [](const Marker& each) { return each.byModel; }) > 0 || hadAny;
}

}  // namespace replay
