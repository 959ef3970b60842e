#pragma once

// A file of a game's source, and how it differs from an earlier version.

#include <string>
#include <vector>

namespace replay {

/// Lines are counted from 1.
class SourceFile {
 public:
  /// A file that cannot be read, or is too large to be source code, has no lines.
  explicit SourceFile(const std::string& path);

  [[nodiscard]] int lineCount() const { return static_cast<int>(lines_.size()); }
  /// Without its indentation. Empty if there is no such line.
  [[nodiscard]] std::string_view textOf(int line) const;
  [[nodiscard]] bool isIndented(int line) const;
  /// What counts in a comparison. It is empty for a blank line or a comment.
  [[nodiscard]] std::string_view codeOf(int line) const;

 private:
  std::vector<std::string> lines_;
  std::string_view commentMark_ = "//";
  bool indentationCounts_ = false;
};

enum class LineChange : std::uint8_t { None, Moved, Edited, Added, Removed };

struct SourceDiff {
  struct OldLine {
    int now = 0;  ///< Its number in the new file. A removed line has that of the place it left.
    LineChange change = LineChange::None;
  };

  SourceDiff() = default;
  SourceDiff(const SourceFile& before, const SourceFile& after);

  /// Both are indexed by line.
  std::vector<OldLine> oldLines;
  std::vector<LineChange> newLines;
};

}  // namespace replay
