#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "replay/io.h"
#include "replay/stream.h"

namespace replay {

/// A stretch of the file that could not be used.
struct Loss {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::string cause;
  /// The ticks whose commands went with it, both ends included. With no `from` there were none,
  /// and only hashes, a keyframe or the index are gone; with no `to`, the loss runs to the end.
  std::optional<Tick> from;
  std::optional<Tick> to;
  bool hasOffset = true;  ///< False in a compressed format, where a tick has no byte of its own.
};

struct RecoveredRun {
  Tick firstTick;
  std::int64_t ticks = 0;
  bool canResimulate = true;
  std::optional<Tick> firstPredicted;
};

struct Recovery {
  /// The first is the prefix, which may have no ticks. The others are clips.
  std::vector<RecoveredRun> runs;
  std::vector<Loss> losses;
};

/// Called for each run in turn, with the header that it needs. `isClip` is false for the prefix.
using RunWriterFactory = std::function<std::unique_ptr<RecordWriter>(const Header&, bool isClip)>;

/// Saves every intact block of a .rply file. A replay has no gaps, so the ticks after a lost chunk
/// become a clip; one that starts without a state ends at its first keyframe, from which the next
/// can be re-simulated. A run with no ticks is not written. Throws Error if the header is lost.
Recovery recover(std::unique_ptr<Input> input, const RunWriterFactory& createWriter,
                 std::uint32_t maxExpansion = defaultMaxExpansion);

}  // namespace replay
