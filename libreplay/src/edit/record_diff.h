#pragma once

// Compares the parts of two replays that are neither commands nor states.

#include "core/compare.h"
#include "edit/pair_diff.h"
#include "replay/error.h"

namespace replay {

/// The model's name and content, the seed and the config.
void compareSetups(const Header& a, const Header& b, FieldDifferences& into);
/// The start states, if both replays start at one tick.
void compareStarts(const Header& a, const Header& b, FieldDifferences& into);
/// The model's version, tick rate and schemas.
void compareBuilds(const Header& a, const Header& b, FieldDifferences& into);
/// The three above, and where the replays start. Returns whether the set-up or the start differs.
bool compareHeaders(const Header& a, const Header& b, FieldDifferences& into);
/// Whether either lacks the game's first ticks, so that the two may have parted unseen.
bool eitherStartsLate(const Header& a, const Header& b);
void compareMetadata(const Header& a, const Header& b, FieldDifferences& into);
void compareHeaderAttachments(const Header& a, const Header& b, FieldDifferences& into);

/// Lengths, markers and attachments. Rejections too if `sameCommands`, or they would not line up.
void compareNotes(const TickRecord& a, const TickRecord& b, bool sameCommands,
                  FieldDifferences& into);

/// Sources and trailing attachments, once both have been read to the end.
void compareEndings(const RecordReader& a, const RecordReader& b,
                    const std::array<ReplayExtent, 2>& extents, FieldDifferences& into);

/// Runs `work`, and gives its Error the names of both replays and the tick.
void comparingAt(const RecordReader& a, const RecordReader& b, Tick tick, const auto& work) try {
  work();
} catch (const Error& error) {
  throw error.at(a.name() + " or " + b.name() + ": tick " + std::to_string(tick.value));
}

}  // namespace replay
