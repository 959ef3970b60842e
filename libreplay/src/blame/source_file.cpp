#include "blame/source_file.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "core/error_from.h"
#include "edit/alignment.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {
namespace {

/// The lines of a file that hold code.
struct CodeLines {
  explicit CodeLines(const SourceFile& file) {
    for (int line = 1; line <= file.lineCount(); ++line) {
      if (file.codeOf(line).empty()) continue;
      numbers.push_back(line);
      keys.push_back(std::hash<std::string_view>()(file.codeOf(line)));
    }
  }

  std::vector<int> numbers;
  std::vector<std::uint64_t> keys;
};

/// The share of the longer text that the two have in common at their starts and ends.
double similarityOf(std::string_view a, std::string_view b) {
  const auto start = std::ranges::mismatch(a, b).in1 - a.begin();
  const auto end =
      std::mismatch(a.rbegin(), a.rend() - start, b.rbegin(), b.rend() - start).first - a.rbegin();
  return static_cast<double>(start + end) / static_cast<double>(std::max(a.size(), b.size()));
}

/// Pairs the removed and the added lines whose text occurs just once among each.
void findMoves(SourceDiff& diff, const SourceFile& before, const SourceFile& after) {
  std::map<std::string_view, std::pair<std::vector<int>, std::vector<int>>> byText;
  for (int line = 1; line <= before.lineCount(); ++line) {
    if (diff.oldLines[line].change == LineChange::Removed)
      byText[before.textOf(line)].first.push_back(line);
  }
  for (int line = 1; line <= after.lineCount(); ++line) {
    if (diff.newLines[line] == LineChange::Added) byText[after.textOf(line)].second.push_back(line);
  }
  for (const auto& [text, lines] : byText) {
    if (lines.first.size() != 1 || lines.second.size() != 1) continue;
    diff.oldLines[lines.first.front()] = {lines.second.front(), LineChange::Moved};
    diff.newLines[lines.second.front()] = LineChange::Moved;
  }
}

/// Pairs each removed line with the most similar of the lines that were added in its place.
void findEdits(SourceDiff& diff, const SourceFile& before, const SourceFile& after) {
  constexpr int furthest = 40;
  for (int line = 1; line <= before.lineCount(); ++line) {
    SourceDiff::OldLine& old = diff.oldLines[line];
    if (old.change != LineChange::Removed) continue;
    double best = 0.4;
    const int first = old.now;
    for (int now = first; now <= std::min(after.lineCount(), first + furthest); ++now) {
      if (diff.newLines[now] == LineChange::None && !after.codeOf(now).empty()) break;
      if (diff.newLines[now] != LineChange::Added) continue;
      const double similarity = similarityOf(before.textOf(line), after.textOf(now));
      if (similarity <= best) continue;
      best = similarity;
      old = {now, LineChange::Edited};
    }
    if (old.change == LineChange::Edited) diff.newLines[old.now] = LineChange::Edited;
  }
}

}  // namespace

SourceFile::SourceFile(const std::string& path) {
  constexpr std::uint64_t largest = 16 << 20;
  if (!os::isRegularFile(path) || os::sizeOf(path) > largest) return;
  const std::string extension = os::extensionOf(path);
  indentationCounts_ = extension == "py" || extension == "gd";
  if (indentationCounts_) commentMark_ = "#";
  if (extension == "lua") commentMark_ = "--";
  errorFrom([&] {
    std::istringstream text(os::readFile(path));
    for (std::string line; std::getline(text, line);)
      lines_.push_back(line.erase(line.find_last_not_of(" \t\r") + 1));
  });
}

std::string_view SourceFile::textOf(int line) const {
  if (line < 1 || line > lineCount() || lines_[line - 1].empty()) return {};
  const std::string_view text = lines_[line - 1];
  return text.substr(text.find_first_not_of(" \t"));
}

bool SourceFile::isIndented(int line) const {
  return !textOf(line).empty() && textOf(line).size() < lines_[line - 1].size();
}

std::string_view SourceFile::codeOf(int line) const {
  const std::string_view text = textOf(line);
  if (text.empty() || text.starts_with(commentMark_)) return {};
  return indentationCounts_ ? lines_[line - 1] : text;
}

SourceDiff::SourceDiff(const SourceFile& before, const SourceFile& after)
    : oldLines(before.lineCount() + 1), newLines(after.lineCount() + 1) {
  const CodeLines a(before);
  const CodeLines b(after);
  for (const int line : a.numbers) oldLines[line].change = LineChange::Removed;
  for (const int line : b.numbers) newLines[line] = LineChange::Added;
  for (const Match match : align(a.keys, b.keys)) {
    oldLines[a.numbers[match.a]] = {b.numbers[match.b], LineChange::None};
    newLines[b.numbers[match.b]] = LineChange::None;
  }
  int next = 1;
  for (OldLine& old : std::span(oldLines).subspan(1)) {
    if (old.now > 0) next = old.now + 1;
    if (old.now == 0) old.now = std::min(next, after.lineCount());
  }
  findMoves(*this, before, after);
  findEdits(*this, before, after);
}

}  // namespace replay
