#include "blame/source_match.h"

#include <algorithm>
#include <set>

#include "blame/build_time.h"
#include "blame/counters.h"
#include "blame/keys.h"
#include "os/paths.h"

namespace replay {
namespace {

std::map<std::string, std::set<std::string>> functionsByFile(const GameTrace& trace) {
  std::map<std::string, std::set<std::string>> functions;
  for (const Trace::Frame& frame : trace.frames)
    if (!frame.place.file.empty()) functions[frame.place.file].insert(frame.place.function);
  return functions;
}

/// What is left of two paths when the names that both end in are taken off.
std::pair<std::string, std::string> rootsOf(std::string a, std::string b) {
  while (a != os::folderOf(a) && b != os::folderOf(b) && os::fileNameOf(a) == os::fileNameOf(b)) {
    a = os::folderOf(a);
    b = os::folderOf(b);
  }
  return {a, b};
}

}  // namespace

SourceMatch::SourceMatch(const BuildTraces& before, const BuildTraces& now) {
  pairFiles(before.failing, now.failing);
  pairNeighbours();
  findEditedFiles(before.failing, now.failing);
  for (const auto& [oldPath, newPath] : newPaths_) {
    // A file that both builds name holds only one of their versions.
    if (oldPath == newPath || os::isSameFile(oldPath, newPath)) continue;
    if (fileAt(oldPath).lineCount() > 0 && fileAt(newPath).lineCount() > 0)
      diffs_.try_emplace(newPath, fileAt(oldPath), fileAt(newPath));
  }
  if (diffs_.empty() || !editedFiles_.empty()) movedLines_ = inferMovedLines(before, now);
  for (const SourcePlace& place : linesOfUnreadCounters(*this))
    unreadLines_.emplace(place.file, place.line);
}

void SourceMatch::findEditedFiles(const GameTrace& before, const GameTrace& now) {
  const BuildTime oldBuild(before);
  const BuildTime newBuild(now);
  for (const auto& [oldPath, newPath] : newPaths_) {
    if (newBuild.isBeforeEditOf(newPath)) editedFiles_.insert(newPath);
    if (oldBuild.isBeforeEditOf(oldPath) && !os::isSameFile(oldPath, newPath))
      editedFiles_.insert(oldPath);
  }
}

/// Two files are versions of one if they share their name or else most functions. That also shows
/// the roots of the two trees, which pair the files that only one build ran.
void SourceMatch::pairFiles(const GameTrace& before, const GameTrace& now) {
  const auto oldFiles = functionsByFile(before);
  const auto newFiles = functionsByFile(now);
  std::map<std::pair<std::string, std::string>, int> roots;
  for (const auto& [oldPath, oldFunctions] : oldFiles) {
    std::map<std::string, int> candidates;
    for (const auto& [newPath, newFunctions] : newFiles) {
      const auto shared = std::ranges::count_if(
          oldFunctions, [&, &others = newFunctions](auto& name) { return others.contains(name); });
      const bool sharesName = os::fileNameOf(oldPath) == os::fileNameOf(newPath);
      if (shared > 0 && (sharesName || oldFiles.count(newPath) == 0))
        candidates[newPath] = static_cast<int>(shared) + (sharesName ? 1000 : 0);
    }
    if (candidates.empty()) continue;
    newPaths_[oldPath] = winnerOf(candidates);
    if (oldPath != newPaths_[oldPath]) ++roots[rootsOf(oldPath, newPaths_[oldPath])];
  }
  if (roots.empty()) return;
  const auto [oldRoot, newRoot] = winnerOf(roots);
  for (const auto& [path, functions] : oldFiles) {
    if (path.starts_with(oldRoot + "/"))
      newPaths_.try_emplace(path, newRoot + path.substr(oldRoot.size()));
  }
  for (const auto& [path, functions] : newFiles) {
    if (path.starts_with(newRoot + "/"))
      newPaths_.try_emplace(oldRoot + path.substr(newRoot.size()), path);
  }
}

/// A file of constants or tables runs no code, so no trace names it.
void SourceMatch::pairNeighbours() {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> extensions;
  for (const auto& [oldPath, newPath] : newPaths_) {
    if (os::folderOf(oldPath) == os::folderOf(newPath)) continue;
    extensions[{os::folderOf(oldPath), os::folderOf(newPath)}].insert(
        {os::extensionOf(newPath), "h", "hpp"});
  }
  for (const auto& [folders, wanted] : extensions) {
    for (const std::string& name : os::namesIn(folders.second)) {
      if (wanted.contains(os::extensionOf(name)))
        newPaths_.try_emplace(os::joinPath(folders.first, name),
                              os::joinPath(folders.second, name));
    }
  }
}

SourcePlace SourceMatch::placeOf(Side side, const StackFrame& frame) const {
  const auto newPath = side == Before ? newPaths_.find(frame.file) : newPaths_.end();
  SourcePlace place{newPath != newPaths_.end() ? newPath->second : frame.file, frame.line};
  if (const auto diff = diffs_.find(place.file); diff != diffs_.end()) {
    const auto line = static_cast<std::size_t>(frame.line);
    const auto& [oldLines, newLines] = diff->second;
    if (side == Now && line < newLines.size()) place.change = newLines[line];
    if (side == Before && line < oldLines.size())
      place = {place.file, oldLines[line].now, oldLines[line].change};
  } else if (side == Before && movedLines_.contains({frame.file, frame.line})) {
    place.line = movedLines_.at({frame.file, frame.line});
  }
  place.isUnread =
      place.change == LineChange::Added && unreadLines_.contains({place.file, place.line});
  return place;
}

std::vector<SourcePlace> SourceMatch::changedLines() const {
  std::vector<SourcePlace> lines;
  for (const auto& [path, diff] : diffs_) {
    for (int line = 1; line < std::ssize(diff.newLines); ++line)
      if (diff.newLines[line] != LineChange::None && !unreadLines_.contains({path, line}))
        lines.push_back({path, line, diff.newLines[line]});
    for (const auto& [now, change] : diff.oldLines)
      if (change == LineChange::Removed) lines.push_back({path, now, change});
  }
  return lines;
}

std::vector<StackFrame> SourceMatch::removedLines() const {
  std::vector<StackFrame> lines;
  for (const auto& [oldPath, newPath] : newPaths_) {
    const auto diff = diffs_.find(newPath);
    for (int line = 1; diff != diffs_.end() && line < std::ssize(diff->second.oldLines); ++line)
      if (diff->second.oldLines[line].change == LineChange::Removed)
        lines.push_back({.file = oldPath, .line = line});
  }
  return lines;
}

std::vector<SourcePlace> SourceMatch::linesWithName(std::string_view name) const {
  std::vector<SourcePlace> lines;
  for (const auto& [oldPath, path] : newPaths_) {
    const SourceFile& file = fileAt(path);
    for (int line = 1; line <= file.lineCount(); ++line) {
      if (file.textOf(line).find(name) != std::string_view::npos &&
          std::ranges::count(tokensOf(file.codeOf(line)), name) > 0)
        lines.push_back(placeOf(Now, {.file = path, .line = line}));
    }
  }
  return lines;
}

const SourceFile& SourceMatch::fileAt(const std::string& path) const {
  return files_.try_emplace(path, editedFiles_.contains(path) ? "" : path).first->second;
}

}  // namespace replay
