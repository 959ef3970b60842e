#pragma once

// Plays one tick of a replay again with its trace on, and turns the traces into leads.

#include "blame/build_pair.h"
#include "blame/lead.h"

namespace replay {

struct TracedTick {
  Tick tick;  ///< The one before the replay's first stands for the game's start.
  std::vector<std::string> fields;  ///< The paths to explain, the likeliest first.
  bool statesAgree = false;         ///< Only what the builds write may then differ.
};

/// These two add the leads and the notes to `blame`, and set its field to the one that was written
/// first. What goes wrong is a note.
void addLeads(Blame& blame, const TracedTick& traced, const BuildPair& pair);
void addWriters(Blame& blame, const TracedTick& traced, const ReplayedBuild& tested);

}  // namespace replay
