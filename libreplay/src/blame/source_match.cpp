#include "blame/source_match.h"

#include <algorithm>
#include <set>

#include "blame/keys.h"
#include "core/error_from.h"
#include "edit/alignment.h"
#include "os/paths.h"

namespace replay {
namespace {

template <typename Choice>
Choice winnerOf(const std::map<Choice, int>& votes) {
  return std::ranges::max_element(votes, {}, &std::pair<const Choice, int>::second)->first;
}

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

/// The events that have values, with keys that hold no line number.
struct ValuedEvents {
  explicit ValuedEvents(const GameTrace& trace) {
    std::vector<std::uint64_t> calls;
    for (const Trace::Frame& frame : trace.frames)
      calls.push_back(keyOf(frame.caller ? calls[*frame.caller] : 0, frame.place.function));
    for (const GameTrace::Event& event : trace.events) {
      if (event.values.empty()) continue;
      frames.push_back(event.frame);
      keys.push_back(keyOf(calls[event.frame], event));
    }
  }

  std::vector<std::size_t> frames;
  std::vector<std::uint64_t> keys;
};

}  // namespace

SourceMatch::SourceMatch(const GameTrace& before, const GameTrace& now) {
  pairFiles(before, now);
  pairNeighbours();
  for (const auto& [oldPath, newPath] : newPaths_) {
    // A file that both builds name holds only one of their versions.
    if (oldPath == newPath || os::isSameFile(oldPath, newPath)) continue;
    if (fileAt(oldPath).lineCount() > 0 && fileAt(newPath).lineCount() > 0)
      diffs_.try_emplace(newPath, fileAt(oldPath), fileAt(newPath));
  }
  inferLines(before, now);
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

void SourceMatch::inferLines(const GameTrace& before, const GameTrace& now) {
  if (!diffs_.empty()) return;
  const ValuedEvents a(before);
  const ValuedEvents b(now);
  std::map<std::pair<std::size_t, std::size_t>, int> framePairs;
  for (const Match match : align(a.keys, b.keys))
    ++framePairs[{a.frames[match.a], b.frames[match.b]}];
  std::map<std::tuple<std::string, std::string, int>, std::map<int, int>> votes;
  for (const auto& [frames, count] : framePairs) {
    const Stack oldStack = before.stackAt(frames.first);
    const Stack newStack = now.stackAt(frames.second);
    for (std::size_t depth = 0; depth < std::min(oldStack.size(), newStack.size()); ++depth) {
      const StackFrame& old = oldStack[depth];
      votes[{old.file, old.function, old.line}][newStack[depth].line - old.line] += count;
    }
  }
  // An extra call can take over the value of a later one, which then seems to have moved. If little
  // else has, then nothing has.
  const auto moved =
      std::ranges::count_if(votes, [](auto& line) { return !line.second.contains(0); });
  if (moved <= 1) return;
  for (const auto& [line, shifts] : votes)
    shifts_[{std::get<0>(line), std::get<1>(line)}][std::get<2>(line)] = winnerOf(shifts);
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
  } else if (const auto shifts = shifts_.find({frame.file, frame.function});
             side == Before && shifts != shifts_.end()) {
    auto nearest = shifts->second.upper_bound(frame.line);
    if (nearest != shifts->second.begin()) --nearest;
    place.line += nearest->second;
  }
  return place;
}

std::vector<SourcePlace> SourceMatch::changedLines() const {
  std::vector<SourcePlace> lines;
  for (const auto& [path, diff] : diffs_) {
    for (int line = 1; line < std::ssize(diff.newLines); ++line)
      if (diff.newLines[line] != LineChange::None)
        lines.push_back({path, line, diff.newLines[line]});
    for (const auto& [now, change] : diff.oldLines)
      if (change == LineChange::Removed) lines.push_back({path, now, change});
  }
  return lines;
}

const SourceFile& SourceMatch::fileAt(const std::string& path) const {
  return files_.try_emplace(path, path).first->second;
}

}  // namespace replay
