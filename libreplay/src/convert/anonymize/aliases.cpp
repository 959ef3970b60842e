#include "convert/anonymize/aliases.h"

#include <fmt/format.h>
#include <kj/encoding.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "convert/text_lines.h"
#include "core/text.h"

namespace replay {

/// One character of a text may fold to several letters, as ß does to ss.
struct Aliases::Letter {
  std::int32_t code = 0;
  std::size_t offset = 0;  ///< Where its character starts in the text.

  /// Other scripts join words, or add endings to a name, so only these letters make a word.
  [[nodiscard]] bool isInWord() const {
    return (code >= 'a' && code <= 'z') || (code >= '0' && code <= '9');
  }
};

namespace {

/// A longer name is found only as a whole text. This bounds the work at each letter of a text.
constexpr std::size_t longestSpelling = 256;

constexpr std::int32_t asciiCodes = 128;

std::int32_t foldedAscii(std::int32_t code) {
  return code >= 'A' && code <= 'Z' ? code + 'a' - 'A' : code;
}

std::uint64_t edgeOf(std::uint32_t node, std::int32_t letter) {
  return std::uint64_t{node} << 32U | static_cast<std::uint32_t>(letter);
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

/// As a JSON Pointer spells it, in a state that refers to a player's entry.
std::string inPointer(std::string name) {
  replaceAll(name, "~", "~0");
  replaceAll(name, "/", "~1");
  return name;
}

}  // namespace

std::string withoutAccountNumber(const std::string& name) { return name.substr(0, name.find('#')); }

std::vector<Aliases::Letter> Aliases::folded(std::string_view text) {
  constexpr auto options = static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE |
                                                          UTF8PROC_COMPAT | UTF8PROC_STRIPMARK);
  std::vector<Letter> letters;
  letters.reserve(text.size());
  std::array<std::int32_t, 32> parts{};
  for (std::size_t at = 0; at < text.size();) {
    if (const auto byte = static_cast<std::uint8_t>(text[at]); byte < asciiCodes) {
      letters.push_back({foldedAscii(byte), at++});
      continue;
    }
    const Character character = firstCharacter(text.substr(at));
    if (character.length == 0) {
      // A byte that is not UTF-8 matches only itself.
      letters.push_back({-static_cast<std::uint8_t>(text[at]), at});
    } else {
      // Turkish ı folds to itself, but its capital folds to i.
      const std::int32_t capital = utf8proc_toupper(static_cast<std::int32_t>(character.codePoint));
      const auto count =
          utf8proc_decompose_char(capital, parts.data(), parts.size(), options, nullptr);
      for (std::ptrdiff_t part = 0; part < count; ++part) letters.push_back({parts.at(part), at});
    }
    at += std::max<std::size_t>(character.length, 1);
  }
  return letters;
}

void Aliases::add(const std::string& name, const std::string& alias) {
  if (name.empty() || aliases_.contains(name)) return;
  if (used_.insert(alias).second) ++people_;
  const std::string& stored = aliases_.emplace(name, alias).first->second;
  addSpelling(name, stored);
  if (const std::string json = escaped(name); json != name) addSpelling(json, stored);
  if (const std::string step = inPointer(name); step != name) addSpelling(step, stored);
}

std::string Aliases::addAuthors(std::string_view list) {
  std::string rest(list);
  replaceAll(rest, " and ", ",");
  std::string result;
  for (std::size_t start = 0, end = 0; start < rest.size(); start = end + 1) {
    end = std::min(rest.find_first_of(",;&/", start), rest.size());
    const std::string name(trimmed(std::string_view(rest).substr(start, end - start)));
    if (name.empty()) continue;
    add(name, numbered(static_cast<int>(people_) + 1));
    result.append(result.empty() ? "" : ", ").append(of(name));
  }
  return result;
}

void Aliases::addNumber(const std::string& digits, const std::string& alias) {
  numbers_.emplace(digits, alias);
  if (alias.empty()) return;
  used_.insert(alias);
  addSpelling(digits, numbers_.at(digits));
}

void Aliases::addSpelling(const std::string& spelling, const std::string& alias) {
  const std::vector<Letter> letters = folded(spelling);
  if (letters.empty() || letters.size() > longestSpelling) return;
  std::uint32_t node = 0;
  for (const Letter& letter : letters) {
    const auto [child, isNew] = children_.emplace(edgeOf(node, letter.code), aliasOfNode_.size());
    if (isNew) aliasOfNode_.push_back(nullptr);
    node = child->second;
  }
  if (aliasOfNode_[node] == nullptr) aliasOfNode_[node] = &alias;
  const auto isAscii = [](const Letter& each) { return each.code >= 0 && each.code < asciiCodes; };
  if (!std::ranges::all_of(letters, isAscii)) return;
  const std::int32_t row = letters[0].code * asciiCodes;
  if (letters.size() > 1) firstPairs_.set(row + letters[1].code);
  for (std::int32_t any = 0; letters.size() == 1 && any < asciiCodes; ++any)
    firstPairs_.set(row + any);
}

/// A quick test, which spares most ids and words the search. It is never wrong when it says no.
bool Aliases::mayOccurIn(std::string_view text, Match match) const {
  bool followsWord = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const Letter letter{foldedAscii(static_cast<std::uint8_t>(text[at]))};
    const std::int32_t next =
        at + 1 < text.size() ? foldedAscii(static_cast<std::uint8_t>(text[at + 1])) : 0;
    if (letter.code >= asciiCodes || next >= asciiCodes) return true;
    const bool mayStart = match == Match::Anywhere || !followsWord || !letter.isInWord();
    if (mayStart && firstPairs_[letter.code * asciiCodes + next]) return true;
    followsWord = letter.isInWord();
  }
  // Such a name has no spelling.
  return text.size() > longestSpelling;
}

std::string Aliases::numbered(int number) {
  for (;; number = ++lastSpareNumber_) {
    std::string alias = "Anon" + std::to_string(number);
    if (!aliases_.contains(alias) && !used_.contains(alias)) return alias;
  }
}

const std::string& Aliases::of(const std::string& name) const {
  const auto found = aliases_.find(name);
  return found != aliases_.end() ? found->second : name;
}

const std::string* Aliases::ofNumber(std::string_view digits) const {
  const auto found = numbers_.find(digits);
  return found != numbers_.end() ? &found->second : nullptr;
}

Aliases::Found Aliases::longestAt(const std::vector<Letter>& letters, std::size_t start,
                                  Match match) const {
  constexpr std::size_t shortestInsideWord = 4;
  const auto isInside = [&](std::size_t at) { return at > 0 && at < letters.size(); };
  const auto splitsCharacter = [&](std::size_t at) {
    return isInside(at) && letters[at - 1].offset == letters[at].offset;
  };
  const auto splitsWord = [&](std::size_t at) {
    return isInside(at) && letters[at - 1].isInWord() && letters[at].isInWord();
  };
  Found found;
  if (match == Match::WholeWords && splitsWord(start)) return found;
  std::uint32_t node = 0;
  for (std::size_t end = start + 1; end <= letters.size() && !splitsCharacter(start); ++end) {
    const auto child = children_.find(edgeOf(node, letters[end - 1].code));
    if (child == children_.end()) break;
    node = child->second;
    if (aliasOfNode_[node] == nullptr || splitsCharacter(end)) continue;
    const bool mayBeInside = match == Match::Anywhere && end - start >= shortestInsideWord;
    if (mayBeInside || (!splitsWord(start) && !splitsWord(end))) found = {end, aliasOfNode_[node]};
  }
  return found;
}

std::string Aliases::replacedIn(std::string_view text, Match match) const {
  if (aliases_.empty() || !mayOccurIn(text, match)) return std::string(text);
  if (const auto whole = aliases_.find(text); whole != aliases_.end()) return whole->second;
  const std::vector<Letter> letters = folded(text);
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < letters.size();) {
    const Found found = longestAt(letters, at, match);
    if (found.alias != nullptr) {
      const std::size_t start = letters[at].offset;
      result.append(text.substr(copied, start - copied));
      copied = found.end < letters.size() ? letters[found.end].offset : text.size();
      // Two people's names may differ only in their case.
      const auto exact = aliases_.find(text.substr(start, copied - start));
      result += exact != aliases_.end() ? exact->second : *found.alias;
    }
    at = std::max(at + 1, found.end);
  }
  return result.append(text.substr(copied));
}

}  // namespace replay
