#pragma once

#include <map>

#include "blame/line_inference.h"
#include "blame/source_diff.h"

namespace replay {

/// Which of two builds: the one that is compared with, or the one under test.
enum Side : std::uint8_t { Before, Now };

/// A place in the tested build's source.
struct SourcePlace {
  std::string file;
  int line = 0;
  LineChange change = LineChange::None;
};

/// Tells which lines of two builds are the same line. It compares their sources where it has both,
/// and otherwise goes by what the lines did in the traces.
class SourceMatch {
 public:
  SourceMatch(const BuildTraces& before, const BuildTraces& now);

  [[nodiscard]] SourcePlace placeOf(Side side, const StackFrame& frame) const;
  [[nodiscard]] bool hasBothSources() const { return !diffs_.empty(); }
  /// Whether the sources of both builds were found, and differ.
  [[nodiscard]] bool knowsChange() const { return !changedLines().empty(); }
  /// Those of the files that ran, and of their neighbours with the same or a header's extension.
  [[nodiscard]] std::vector<SourcePlace> changedLines() const;
  const SourceFile& fileAt(const std::string& path) const;

 private:
  void pairFiles(const GameTrace& before, const GameTrace& now);
  void pairNeighbours();

  std::map<std::string, std::string> newPaths_;  // By the other build's path.
  std::map<std::string, SourceDiff> diffs_;      // By the tested build's path.
  MovedLines movedLines_;                        // Only where there is no diff.
  mutable std::map<std::string, SourceFile> files_;
};

}  // namespace replay
