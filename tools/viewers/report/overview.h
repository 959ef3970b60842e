#pragma once

#include "core/json_writer.h"
#include "replay/stream.h"

namespace replay::report {

/// The page names no more sources, or kinds of command, than this.
constexpr std::size_t mostNames = 500;

/// Writes what a replay holds by itself: its header, totals, markers, chat, times and commands. If
/// the commands take more than `budget` bytes, it keeps those nearest to `focus`. The replay must
/// be able to seek.
void writeOverview(JsonWriter& out, RecordReader& replay, std::optional<Tick> focus,
                   std::size_t budget);

}  // namespace replay::report
