#pragma once

#include <cstdint>

#include "blame/source_file.h"

namespace replay {

enum class LineChange : std::uint8_t {
  None,
  Renamed,  ///< It differs only in names that the change has replaced throughout.
  Moved,
  Edited,
  Altered,  ///< It has the same names, but other numbers or operators, or another order.
  Added,
  Removed,
};

/// Whether a line with that change does the same in both builds, given the same values.
inline bool isShared(LineChange change) { return change <= LineChange::Renamed; }

/// How a file of source differs from an earlier version.
struct SourceDiff {
  struct OldLine {
    int now = 0;  ///< Its number in the new file. A removed line has that of the place it left.
    LineChange change = LineChange::None;
  };

  SourceDiff(const SourceFile& before, const SourceFile& after);

  /// Both are indexed by line.
  std::vector<OldLine> oldLines;
  std::vector<LineChange> newLines;
};

}  // namespace replay
