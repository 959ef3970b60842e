#pragma once

// The text form is still valid when it is cut at the end of a line, so a cut has to be detected
// separately. The writer puts a "begin" line after the header and an "end" line last. A script that
// filters lines by type keeps both or drops both, while a cut keeps only the first.

#include "convert/jsonl/header_line.h"

namespace replay {

enum class Boundary : std::uint8_t { Begin, End };

void writeBoundaryLine(JsonWriter& out, Boundary boundary, Tick tick);

/// Tells text that was cut off from text that was written by hand, filtered or edited.
class CutDetector {
 public:
  /// For text with no header, which never counts as cut.
  CutDetector() = default;
  explicit CutDetector(const HeaderLine& header);

  /// Call with every line after the header. True for a boundary line, which holds no record.
  bool takeLine(const Json& line);
  /// Call with every hash of the default channel.
  void noteHash(Tick tick, Bytes value);

  /// Whether a cut can be detected at all in text with this header.
  [[nodiscard]] bool canTell() const { return expectsBoundaries_ || predatesBoundaries_; }
  /// Whether an "end" line has yet to come.
  [[nodiscard]] bool awaitsEnd() const;
  /// Whether the text is cut, given that it ends here and its last line has tick `lastLine`.
  [[nodiscard]] bool isCut(Tick lastLine) const { return awaitsEnd() || hashesBreakOff(lastLine); }

 private:
  [[nodiscard]] bool hashesBreakOff(Tick lastLine) const;

  bool expectsBoundaries_ = false;
  bool predatesBoundaries_ = false;
  bool sawLine_ = false;
  bool sawBegin_ = false;
  bool sawEnd_ = false;

  Tick firstTick_;
  Tick lastTick_;
  Tick firstUnhashed_;
  bool lastHashIsShort_ = false;
};

}  // namespace replay
