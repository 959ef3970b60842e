#include "convert/anonymize/aliases.h"

#include <fmt/format.h>
#include <kj/encoding.h>

#include <algorithm>
#include <set>

#include "convert/text_lines.h"
#include "core/text.h"

namespace replay {
namespace {

bool isWordByte(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9'); }

bool isWholeWord(std::string_view text, std::size_t start, std::size_t end) {
  return (start == 0 || !isWordByte(text[start - 1]) || !isWordByte(text[start])) &&
         (end == text.size() || !isWordByte(text[end]) || !isWordByte(text[end - 1]));
}

/// For the letters that take two bytes of UTF-8 in either case.
unsigned lowerOf(unsigned letter) {
  const auto isIn = [&](unsigned first, unsigned last) {
    return letter >= first && letter <= last;
  };
  if ((isIn(U'À', U'Þ') && letter != U'×') || isIn(U'Α', U'Ϋ') || isIn(U'А', U'Я'))
    return letter + 0x20;
  if (isIn(U'Ѐ', U'Џ')) return letter + 0x50;
  if (letter == U'ς') return U'σ';
  if (isIn(U'Ā', U'į') || isIn(U'Ĳ', U'ķ') || isIn(U'Ŋ', U'ŷ')) return letter | 1U;
  return isIn(U'Ĺ', U'ň') || isIn(U'Ź', U'ž') ? letter + letter % 2 : letter;
}

/// Every byte keeps its place, also in bytes that are no text.
std::string folded(std::string_view text) {
  std::string result = toLower(text);
  for (std::size_t at = 0; at + 1 < result.size(); ++at) {
    const Character character = firstCharacter(text.substr(at, 2));
    if (character.length != 2) continue;
    const unsigned letter = lowerOf(character.codePoint);
    result[at] = static_cast<char>(0xC0U | letter >> 6U);
    result[++at] = static_cast<char>(0x80U | (letter & 0x3FU));
  }
  return result;
}

/// As a JSON writer that keeps to ASCII spells it.
std::string escaped(const std::string& name) {
  std::string result;
  for (const char16_t unit : kj::encodeUtf16(kj::arrayPtr(name.data(), name.size()))) {
    if (unit == '"' || unit == '\\') result += '\\';
    result += unit < 0x80 ? std::string(1, static_cast<char>(unit))
                          : fmt::format("\\u{:04x}", unsigned{unit});
  }
  return result;
}

}  // namespace

std::string withoutAccountNumber(const std::string& name) { return name.substr(0, name.find('#')); }

void Aliases::add(const std::string& name, const std::string& alias) {
  if (name.empty() || name == alias || !aliases_.emplace(name, alias).second) return;
  addSpelling(name, alias);
  if (const std::string json = escaped(name); json != name) addSpelling(json, alias);
}

void Aliases::addAuthors(std::string_view list) {
  std::string rest(list);
  for (std::size_t at = 0; (at = rest.find(" and ", at)) != std::string::npos;)
    rest.replace(at, 5, ",");
  for (std::size_t start = 0, end = 0; start < rest.size(); start = end + 1) {
    end = std::min(rest.find_first_of(",;&/", start), rest.size());
    add(std::string(trimmed(std::string_view(rest).substr(start, end - start))), numbered(1));
  }
}

void Aliases::addSpelling(const std::string& spelling, const std::string& alias) {
  const std::string lower = folded(spelling);
  auto& list = lowered_[lower.front()];
  const auto isShorter = [&](const auto& entry) { return entry.first.size() < lower.size(); };
  list.emplace(std::ranges::find_if(list, isShorter), lower, alias);
}

std::string Aliases::numbered(int number) const {
  for (;; ++number) {
    std::string alias = "Anon" + std::to_string(number);
    const auto uses = [&](const auto& entry) {
      return entry.first == alias || entry.second == alias;
    };
    if (std::ranges::none_of(aliases_, uses)) return alias;
  }
}

const std::string& Aliases::of(const std::string& name) const {
  const auto found = aliases_.find(name);
  return found != aliases_.end() ? found->second : name;
}

std::string Aliases::replacedIn(std::string_view text, Match match) const {
  constexpr std::size_t shortestInsideWord = 4;
  const std::string lower = folded(text);
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); at = std::max(at + 1, copied)) {
    const auto candidates = lowered_.find(lower[at]);
    if (candidates == lowered_.end()) continue;
    for (const auto& [name, alias] : candidates->second) {
      if (lower.compare(at, name.size(), name) != 0) continue;
      const bool mayBeInside = match == Match::Anywhere && name.size() >= shortestInsideWord;
      if (!mayBeInside && !isWholeWord(lower, at, at + name.size())) continue;
      // Two people's names may differ only in their case.
      const auto exact = aliases_.find(text.substr(at, name.size()));
      result.append(text.substr(copied, at - copied));
      result += exact != aliases_.end() ? exact->second : alias;
      copied = at + name.size();
      break;
    }
  }
  return result.append(text.substr(copied));
}

std::size_t Aliases::people() const {
  std::set<std::string_view> distinct;
  for (const auto& [name, alias] : aliases_) distinct.insert(alias);
  return distinct.size();
}

bool Aliases::couldFitIn(std::size_t bytes) const {
  return std::ranges::any_of(aliases_,
                             [&](const auto& each) { return each.first.size() <= bytes; });
}

}  // namespace replay
