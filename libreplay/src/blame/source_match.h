#pragma once

#include <map>
#include <set>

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
  bool isUnread = false;  ///< It only keeps a new counter that nothing reads.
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
  /// Unread ones are left out.
  [[nodiscard]] std::vector<SourcePlace> changedLines() const;
  /// The lines that the change removed, as the other build names them.
  [[nodiscard]] std::vector<StackFrame> removedLines() const;
  /// Those of the tested build, in the same files as changedLines().
  [[nodiscard]] std::vector<SourcePlace> linesWithName(std::string_view name) const;
  /// The files that were edited after their build. They count as having no lines.
  [[nodiscard]] const std::set<std::string>& editedFiles() const { return editedFiles_; }
  const SourceFile& fileAt(const std::string& path) const;

 private:
  void findEditedFiles(const GameTrace& before, const GameTrace& now);
  void pairFiles(const GameTrace& before, const GameTrace& now);
  void pairNeighbours();

  std::map<std::string, std::string> newPaths_;  // By the other build's path.
  std::map<std::string, SourceDiff> diffs_;      // By the tested build's path.
  MovedLines movedLines_;                        // Only where there is no diff.
  std::set<std::string> editedFiles_;
  std::set<std::pair<std::string, int>> unreadLines_;
  mutable std::map<std::string, SourceFile> files_;
};

}  // namespace replay
