#pragma once

// Settles a replay that two branches have both changed.

#include "edit/rewrite_guard.h"

namespace replay {

enum class MergeChoice { Ours, Theirs, SetupDiffers, CommandsDiffer, NotesDiffer };

/// Chooses the side that loses nothing which a bless could not bring back. `base` is empty if both
/// branches added the file.
inline MergeChoice chooseSide(const std::optional<AuthoredRecords>& base,
                              const AuthoredRecords& ours, const AuthoredRecords& theirs) {
  if (ours.commands != theirs.commands) return MergeChoice::CommandsDiffer;
  if (ours.setup != theirs.setup) return MergeChoice::SetupDiffers;
  const auto isUnchanged = [&](const AuthoredRecords& side) {
    return base && base->placedNotes == side.placedNotes;
  };
  if (ours.placedNotes == theirs.placedNotes || isUnchanged(theirs)) return MergeChoice::Ours;
  return isUnchanged(ours) ? MergeChoice::Theirs : MergeChoice::NotesDiffer;
}

}  // namespace replay
