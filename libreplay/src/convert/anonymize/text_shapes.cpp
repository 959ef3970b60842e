#include "convert/anonymize/text_shapes.h"

#include <algorithm>

#include "convert/text_lines.h"
#include "core/text.h"

namespace replay {
namespace {

/// A run of this many digits may be an account's number.
constexpr std::size_t longNumber = 5;

bool isLetter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }
bool isDigit(char byte) { return byte >= '0' && byte <= '9'; }
bool isInWord(char byte) {
  return isLetter(byte) || isDigit(byte) || static_cast<unsigned char>(byte) >= 0x80;
}

/// `list` has a space before and after each of its words.
bool isAmong(std::string_view word, std::string_view list) {
  return word.find(' ') == std::string_view::npos &&
         list.find(' ' + toLower(word) + ' ') != std::string_view::npos;
}

std::string_view withoutNumber(std::string_view text) {
  return text.substr(0, text.find_last_not_of(decimalDigits) + 1);
}

}  // namespace

std::string_view takeLettersAndDigits(std::string_view& text) {
  text.remove_prefix(std::ranges::find_if(text, isInWord) - text.begin());
  const std::string_view word =
      text.substr(0, std::ranges::find_if_not(text, isInWord) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

bool isRole(std::string_view text, std::size_t lastSeat) {
  const std::string_view stem = withoutNumber(text);
  const std::string_view number = text.substr(stem.size());
  if (!number.empty() && parseDecimal<std::size_t>(number).value_or(SIZE_MAX) > lastSeat)
    return false;
  return stem.empty() || toLower(stem) == "player " ||
         isAmong(stem,
                 " p ai bot cpu player client server script system input game host console anon ");
}

bool couldBeAccountNumber(std::string_view text) {
  return text.size() >= longNumber && withoutNumber(text).empty();
}

bool isIdentifier(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (text.empty() || text.size() > longest || isDigit(text.front())) return false;
  std::size_t run = 0;
  return std::ranges::all_of(text, [&](char byte) {
    run = isDigit(byte) ? run + 1 : 0;
    return run < longNumber &&
           (run > 0 || isLetter(byte) || byte == '_' || byte == '-' || byte == '$');
  });
}

bool isCommonKey(std::string_view key) {
  if (withoutNumber(key).empty()) return key.size() < longNumber;
  return (key.size() <= 2 && isIdentifier(key)) ||
         isAmong(
             key,
             " row col column width height left right top bottom up down from min max start end "
             "count size value speed angle pos position velocity score level lives health mana "
             "gold food wood stone metal energy ammo time tick turn unit target owner ");
}

bool isVersionOrChecksum(std::string_view text) {
  for (std::string_view word; !(word = takeLettersAndDigits(text)).empty();) {
    // `git describe` puts a g before a commit's id.
    const std::string_view hex =
        word.substr(word.starts_with('g') || word.starts_with('v') ? 1 : 0);
    if (hex.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos &&
        !isAmong(withoutNumber(word),
                 " r rc alpha beta dev dirty debug release version build git sha md crc xxh ")) {
      return false;
    }
  }
  return true;
}

bool isTitle(std::string_view text) {
  std::string lower = toLower(text);
  std::ranges::replace(lower, '\\', '/');
  return !lower.starts_with('/') && !lower.starts_with('~') &&
         std::ranges::none_of(std::initializer_list<std::string_view>{"@", ":/", "users/", "home/"},
                              [&](auto part) { return lower.find(part) != std::string::npos; });
}

}  // namespace replay
