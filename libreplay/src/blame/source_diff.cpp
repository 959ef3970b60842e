#include "blame/source_diff.h"

#include <algorithm>
#include <map>
#include <set>

#include "edit/alignment.h"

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

/// The share of their tokens that two lines have in common.
double similarityOf(std::vector<std::string_view> a, std::vector<std::string_view> b) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  std::vector<std::string_view> common;
  std::ranges::set_intersection(a, b, std::back_inserter(common));
  return 2.0 * static_cast<double>(common.size()) / static_cast<double>(a.size() + b.size());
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

/// Pairs removed lines with added ones nearby, the most similar first.
void findEdits(SourceDiff& diff, const SourceFile& before, const SourceFile& after) {
  constexpr int furthest = 20;
  constexpr double leastSimilarity = 0.5;
  constexpr double lossPerLine = 0.02;
  std::multimap<double, std::pair<int, int>, std::greater<>> pairs;
  for (int line = 1; line <= before.lineCount(); ++line) {
    const auto [place, change] = diff.oldLines[line];
    if (change != LineChange::Removed) continue;
    const auto isRemoved = [&](int near) {
      return near <= before.lineCount() && diff.oldLines[near].change == LineChange::Removed;
    };
    const bool isAlone = !isRemoved(line - 1) && !isRemoved(line + 1);
    const std::vector<std::string_view> tokens = tokensOf(before.codeOf(line));
    for (int now = std::max(1, place - furthest);
         now <= std::min(after.lineCount(), place + furthest); ++now) {
      if (diff.newLines[now] != LineChange::Added) continue;
      const double score =
          similarityOf(tokens, tokensOf(after.codeOf(now))) - lossPerLine * std::abs(now - place);
      // A line that takes the very place of a single other needs little in common with it.
      if (score >= (now == place && isAlone ? leastSimilarity / 3 : leastSimilarity))
        pairs.emplace(score, std::pair(line, now));
    }
  }
  for (const auto& [score, lines] : pairs) {
    SourceDiff::OldLine& old = diff.oldLines[lines.first];
    if (old.change != LineChange::Removed || diff.newLines[lines.second] != LineChange::Added)
      continue;
    old = {lines.second, LineChange::Edited};
    diff.newLines[lines.second] = LineChange::Edited;
  }
}

using Replacements = std::set<std::pair<std::string_view, std::string_view>>;

/// The names that were replaced, if the lines differ in nothing else.
Replacements replacementsBetween(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> a = tokensOf(before);
  const std::vector<std::string_view> b = tokensOf(after);
  Replacements replacements;
  for (std::size_t index = 0; index < a.size() && a.size() == b.size(); ++index) {
    if (a[index] == b[index]) continue;
    if (!isName(a[index]) || !isName(b[index])) return {};
    replacements.emplace(a[index], b[index]);
  }
  return replacements;
}

bool hasNameAround(const SourceFile& file, int line, std::string_view name) {
  constexpr int reach = 3;
  for (int near = line - reach; near <= line + reach; ++near)
    if (std::ranges::count(tokensOf(file.codeOf(near)), name) > 0) return true;
  return false;
}

/// A renaming replaces one name in several lines. Using the wrong variable replaces it in one, or
/// with a name that is in use beside it.
void findRenamings(SourceDiff& diff, const SourceFile& before, const SourceFile& after) {
  std::map<int, Replacements> byLine;
  std::map<Replacements::value_type, int> lineCounts;
  for (int line = 1; line <= before.lineCount(); ++line) {
    if (diff.oldLines[line].change != LineChange::Edited) continue;
    byLine[line] = replacementsBetween(before.codeOf(line), after.codeOf(diff.oldLines[line].now));
    for (const auto& replacement : byLine[line]) ++lineCounts[replacement];
  }
  for (const auto& [line, replacements] : byLine) {
    const auto isRenaming = [&, near = line](const Replacements::value_type& replacement) {
      return lineCounts[replacement] > 1 && !hasNameAround(before, near, replacement.second);
    };
    if (replacements.empty() || !std::ranges::all_of(replacements, isRenaming)) continue;
    diff.oldLines[line].change = diff.newLines[diff.oldLines[line].now] = LineChange::Renamed;
  }
}

/// Tidying code brings or drops names. An edit that keeps them all tends to change what the line
/// does.
bool keepsNames(std::string_view before, std::string_view after) {
  const auto namesIn = [](std::string_view code) {
    std::multiset<std::string_view> names;
    std::ranges::copy_if(tokensOf(code), std::inserter(names, names.end()), isName);
    return names;
  };
  return namesIn(before) == namesIn(after);
}

}  // namespace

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
  findRenamings(*this, before, after);
  for (const int line : a.numbers) {
    auto& [now, change] = oldLines[line];
    if (change == LineChange::Edited && keepsNames(before.codeOf(line), after.codeOf(now)))
      change = newLines[now] = LineChange::Altered;
  }
  // A brace on a line of its own does nothing, though a compiler gives it code.
  const auto isBrace = [](std::string_view code) { return code == "{" || code == "}"; };
  for (const int line : a.numbers)
    if (isBrace(before.codeOf(line))) oldLines[line].change = LineChange::None;
  for (const int line : b.numbers)
    if (isBrace(after.codeOf(line))) newLines[line] = LineChange::None;
}

}  // namespace replay
