#include "convert/jsonl/cut_detector.h"

namespace replay {

void writeBoundaryLine(JsonWriter& out, Boundary boundary, Tick tick) {
  out.beginObject().member("boundary", boundary == Boundary::Begin ? "begin" : "end");
  // The tick is only for scripts that expect one on every line. It is never read.
  out.member("tick", tick).endObject().endLine();
}

CutDetector::CutDetector(const HeaderLine& header)
    : firstTick_(header.header.firstTick),
      lastTick_(firstTick_ + header.ticks.value_or(0) - 1),
      firstUnhashed_(firstTick_) {
  if (!header.ticks) return;
  // Someone who lowered "ticks" dropped the last lines on purpose.
  expectsBoundaries_ = header.writtenTicks && *header.ticks >= *header.writtenTicks;
  predatesBoundaries_ = header.isGenerated && !header.writtenTicks;
}

bool CutDetector::takeLine(const Json& line) {
  sawLine_ = true;
  const Json* boundary = line.find("boundary");
  if (boundary == nullptr) return false;
  line.expectKeys({"boundary", "tick"});
  const std::string_view name = boundary->asString();
  if (name != "begin" && name != "end") boundary->failExpecting(R"("begin" or "end")");
  (name == "begin" ? sawBegin_ : sawEnd_) = true;
  return true;
}

void CutDetector::noteHash(Tick tick, Bytes value) {
  if (tick == firstUnhashed_) ++firstUnhashed_;
  lastHashIsShort_ = value.size() < sizeof(std::uint64_t);
}

bool CutDetector::awaitsEnd() const {
  return expectsBoundaries_ && !sawEnd_ && (sawBegin_ || !sawLine_);
}

/// Detects a cut in older text, which has no boundary lines. A recording that hashes every tick
/// ends with a full 64-bit hash or, if the game crashed, with one tick that has no hash. So the
/// text is cut if its lines stop at a short hash, before the last tick that the header states.
bool CutDetector::hashesBreakOff(Tick lastLine) const {
  // A file with fewer hashes than this may have been written by hand.
  constexpr std::int64_t fewestHashes = 10;
  return predatesBoundaries_ && !sawEnd_ && lastHashIsShort_ &&
         firstUnhashed_ - firstTick_ >= fewestHashes && lastLine <= firstUnhashed_ &&
         firstUnhashed_ < lastTick_;
}

}  // namespace replay
