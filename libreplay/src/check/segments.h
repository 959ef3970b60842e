#pragma once

// A replay as stretches that can each be played alone.

#include <memory>
#include <vector>

#include "replay/stream.h"

namespace replay {

struct Segment {
  std::optional<Tick> keyframe;  ///< That it starts from; nothing for the first.
  std::optional<Tick> last;      ///< Nothing for the last.
};

/// Of about equal length. How many does not depend on the machine, so neither does a verdict.
std::vector<Segment> segmentsOf(RecordReader& reader);

/// The segment as a clip. Borrows `reader`, which must be able to seek.
std::unique_ptr<RecordReader> readSegment(RecordReader& reader, const Segment& segment);

}  // namespace replay
