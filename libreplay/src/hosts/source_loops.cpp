#include "hosts/source_loops.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "hosts/answer_filter.h"

namespace replay {
namespace {

std::size_t indentOf(std::string_view line) {
  constexpr std::size_t tabWidth = 8;
  std::size_t columns = 0;
  for (const char blank : line.substr(0, line.find_first_not_of(" \t")))
    columns += blank == '\t' ? tabWidth - columns % tabWidth : 1;
  return columns;
}

std::string_view codeOf(std::string_view line) {
  for (const std::string_view comment : {"//", "/*", "#", "-- "})
    line = line.substr(0, line.find(comment));
  return bareLine(line);
}

/// Nothing if `code` begins no loop, and otherwise whether that is open-ended.
std::optional<bool> loopIn(std::string_view code) {
  const auto isInWord = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
  };
  while (!code.empty() && code.front() != '"') {
    const auto length = std::ranges::find_if_not(code, isInWord) - code.begin();
    const std::string_view word = code.substr(0, length);
    code.remove_prefix(std::max<std::size_t>(length, 1));
    if (word == "for" || word == "foreach") return bareLine(code).starts_with("(;");
    if (word == "while" || word == "do" || word == "repeat" || word == "loop") return true;
  }
  return std::nullopt;
}

std::vector<SourceLoop> loopsAroundLine(const std::vector<std::string_view>& source, int line) {
  std::vector<SourceLoop> loops;
  if (line > std::ssize(source)) return loops;
  for (std::size_t limit = SIZE_MAX; line > 0 && limit > 0; --line) {
    const std::string_view code = codeOf(source[line - 1]);
    const std::size_t indent = indentOf(source[line - 1]);
    if (code.empty() || indent >= limit) continue;
    // The loop's keyword is on another line with the same indentation.
    const bool isEdge = code.front() == '{' || code.front() == '}' || code.starts_with("until ");
    limit = isEdge ? indent + 1 : indent;
    if (const auto isOpenEnded = isEdge ? std::nullopt : loopIn(code))
      loops.push_back({line, *isOpenEnded});
  }
  return loops;
}

}  // namespace

std::vector<SourceLoop> loopsAround(std::string_view source, std::vector<int> lines) {
  std::vector<std::string_view> sourceLines;
  while (!source.empty()) {
    sourceLines.push_back(source.substr(0, source.find('\n')));
    source.remove_prefix(std::min(sourceLines.back().size() + 1, source.size()));
  }
  std::ranges::sort(lines);
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  std::optional<std::vector<SourceLoop>> common;
  for (const int line : lines) {
    const std::vector<SourceLoop> own = loopsAroundLine(sourceLines, line);
    if (own.empty()) continue;
    if (!common) common = own;
    std::erase_if(*common,
                  [&](const SourceLoop& loop) { return std::ranges::count(own, loop) == 0; });
  }
  return common.value_or(std::vector<SourceLoop>());
}

}  // namespace replay
