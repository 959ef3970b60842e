#pragma once

// The lines of the text form that hold a tick's rollbacks, and that mark it as predicted.

#include <functional>

#include "convert/jsonl/command_printer.h"

namespace replay {

/// Throws Error if the entry is damaged, or if a payload does not fit the schema.
void writeRollbackLines(JsonWriter& out, const TickRecord& record, CommandPrinter& commands);

/// Returns the entry that a line with "rollbacks" stands for, not marked as predicted. `payloadOf`
/// reads the payload of a command's object. Throws Error (BadInput or Limit).
Buffer readRollbackLine(const Json& line, Tick tick,
                        const std::function<Buffer(const Json& command)>& payloadOf);

}  // namespace replay
