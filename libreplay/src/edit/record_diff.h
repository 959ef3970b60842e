#pragma once

// Compares the parts of two replays that are neither commands nor states.

#include "core/compare.h"
#include "replay/stream.h"

namespace replay {

/// Returns whether the games were set up differently: their model, content, seed, config or start.
bool compareHeaders(const Header& a, const Header& b, FieldDifferences& into);

/// Lengths, markers and attachments. Rejections too if `sameCommands`, or they would not line up.
void compareNotes(const TickRecord& a, const TickRecord& b, bool sameCommands,
                  FieldDifferences& into);

/// Sources and trailing attachments, once both have been read to the end.
void compareEndings(const RecordReader& a, const RecordReader& b, FieldDifferences& into);

}  // namespace replay
