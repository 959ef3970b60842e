#pragma once

// Accepting a change of the game: a replay keeps its commands and gets the new outcomes.

#include "check/renew.h"

namespace replay {

struct BlessOptions {
  bool acceptRejections = false;  ///< Commands that were accepted may now be rejected.
  bool acceptDivergence = true;   ///< Otherwise every recorded hash has to be reproduced.
  bool alwaysWrite = false;
  bool inPlace = false;  ///< Refuses a replay that is cut off, since what is written would not be.
  bool outwaitsClock = false;  ///< See SyncOptions.
  /// Null for a dry run.
  std::function<std::unique_ptr<RecordWriter>(const Header& header, std::int64_t ticks)> create;
};

struct Blessing {
  Changes changes;
  Finding refusal;  ///< Ok unless the replay was left alone for this reason.
  bool written = false;
  bool complete = true;
  std::int64_t droppedBlocks = 0;  ///< Of a newer version's, which cannot be copied.
};

auto partsOf(Is<Blessing> auto& it) {
  return std::tie(it.changes, it.refusal, it.written, it.complete, it.droppedBlocks);
}

/// Writes nothing if nothing changed, or if the model fails or differs from itself. Throws Error.
Blessing bless(const Subject& subject, const BlessOptions& options);

}  // namespace replay
