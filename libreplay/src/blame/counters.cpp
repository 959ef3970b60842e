#include "blame/counters.h"

#include <algorithm>
#include <set>

namespace replay {
namespace {

/// A line's tokens with a letter for each: `C` for the counter, `n` for any other name and `0` for
/// a number. A sign stands for itself. What leads to a member, and the last semicolon, are left
/// out.
std::string shapeOfLine(std::string_view code, std::string_view counter) {
  std::string shape;
  for (const std::string_view token : tokensOf(code.substr(0, code.find("/*")))) {
    const bool isNumber = token.front() >= '0' && token.front() <= '9';
    const bool handsOn = token == "return" || token == "yield" || token == "if" || token == "case";
    shape += token == counter ? 'C'
             : handsOn        ? '!'
             : isName(token)  ? 'n'
             : isNumber       ? '0'
                              : token.front();
    for (const std::string_view part : {"n.", "n->", "n::", "[n]", "[0]"})
      if (shape.ends_with(part)) shape.erase(shape.size() - part.size());
  }
  if (shape.ends_with(';')) shape.pop_back();
  return shape;
}

bool raisesCounter(std::string_view shape) {
  for (const std::string_view start : {"C+=", "C-=", "C=C+", "C=C-"}) {
    if (shape.starts_with(start))
      return shape.find_first_not_of("n0.*", start.size()) == std::string_view::npos;
  }
  return shape == "C++" || shape == "++C" || shape == "C--" || shape == "--C";
}

bool declaresOrResetsCounter(std::string_view shape) {
  shape = shape.substr(0, shape.find(';'));
  shape.remove_prefix(std::min(shape.find_first_not_of('n'), shape.size()));
  return shape == "C" || shape == "C=0" || shape == "C:n=0" || shape == "C{}" || shape == "C={0}";
}

}  // namespace

std::vector<SourcePlace> linesOfUnreadCounters(const SourceMatch& sources) {
  const auto codeAt = [&](const SourcePlace& place) {
    return sources.fileAt(place.file).codeOf(place.line);
  };
  std::set<std::string_view> counters;
  for (const SourcePlace& place : sources.changedLines()) {
    if (place.change != LineChange::Added) continue;
    for (const std::string_view token : tokensOf(codeAt(place)))
      if (isName(token) && raisesCounter(shapeOfLine(codeAt(place), token))) counters.insert(token);
  }
  std::vector<SourcePlace> lines;
  for (const std::string_view counter : counters) {
    const std::vector<SourcePlace> uses = sources.linesWithName(counter);
    const auto raises = [&](const SourcePlace& use) {
      return raisesCounter(shapeOfLine(codeAt(use), counter));
    };
    const auto onlyWrites = [&](const SourcePlace& use) {
      return !isShared(use.change) &&
             (raises(use) || declaresOrResetsCounter(shapeOfLine(codeAt(use), counter)));
    };
    // A variable that the change does not declare may be a library's, which reads it.
    if (!std::ranges::all_of(uses, onlyWrites) || std::ranges::all_of(uses, raises)) continue;
    std::ranges::copy_if(uses, std::back_inserter(lines),
                         [](const SourcePlace& use) { return use.change == LineChange::Added; });
  }
  return lines;
}

}  // namespace replay
