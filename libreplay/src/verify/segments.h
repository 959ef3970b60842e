#pragma once

// Splits a replay at its keyframes into segments that can each be verified alone.

#include <memory>
#include <vector>

#include "replay/verify.h"

namespace replay {

struct Segment {
  std::optional<Tick> keyframe;  ///< The one that it starts from. The first segment has none.
  std::optional<Tick> last;      ///< Its last tick. The last segment runs to the end.
};

/// Segments of about equal length. Their number does not depend on the machine, so that a verdict
/// does not either.
std::vector<Segment> segmentsOf(RecordReader& reader);

/// The segment as a clip. Borrows `reader`, which must be able to seek.
std::unique_ptr<RecordReader> readSegment(RecordReader& reader, const Segment& segment);

/// Adds the result of the next segment to `whole`. After the last one, call settleVerdict().
void appendSegmentResult(CheckResult& whole, CheckResult next);

}  // namespace replay
