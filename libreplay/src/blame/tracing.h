#pragma once

// Plays one tick of a replay again with its trace on, and turns the traces into leads.

#include "blame/lead.h"
#include "replay/playback.h"

namespace replay {

/// One tick of one replay. The tick before the replay's first stands for the game's start.
struct TracedTick {
  RecordReader& replay;  ///< It must be able to seek.
  PlaybackOptions playback;
  Tick tick;
  std::vector<std::string> fields;  ///< The paths to explain, the likeliest first.
};

/// These two add the leads and the notes to `blame`, and set its field to the one that was written
/// first. What goes wrong is a note. Each factory must give a game in a new process.
void addLeads(Blame& blame, const TracedTick& traced, const ModelFactory& tested,
              const ModelFactory& other);
void addWriters(Blame& blame, const TracedTick& traced, const ModelFactory& tested);

}  // namespace replay
