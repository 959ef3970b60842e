#include "convert/anonymize/text_shapes.h"

#include <algorithm>
#include <regex>

#include "core/parse_number.h"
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

/// Whether `text` holds a Steam id, an IP address or a MAC address. Four numbers that start as low
/// as 1.19 does are taken for a version.
bool holdsAddress(std::string_view text) {
  static const std::regex address(
      R"(7656119\d{10}|(^|\D)(\d{2,3}\.\d{1,3}|\d\.([2-9]\d|\d{3}))(\.\d{1,3}){2}(?!\d)|)"
      R"(\b([\da-f]{2}-){5}[\da-f]{2}|([\da-f]{0,4}:){4}|\b[\da-f]{1,4}::)",
      std::regex::icase);
  return std::ranges::any_of(text, isDigit) && std::regex_search(text.begin(), text.end(), address);
}

std::string_view withoutNumber(std::string_view text) {
  return text.substr(0, text.find_last_not_of(decimalDigits) + 1);
}

}  // namespace

bool isAmong(std::string_view word, std::string_view list) {
  return word.find(' ') == std::string_view::npos &&
         list.find(' ' + toLower(word) + ' ') != std::string_view::npos;
}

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

bool isVersionOrChecksum(std::string_view text) {
  constexpr std::size_t mostDigits = 9;
  if (holdsAddress(text)) return false;
  for (std::string_view word; !(word = takeLettersAndDigits(text)).empty();) {
    // `git describe` puts a g before a commit's id.
    const std::string_view hex =
        word.substr(word.starts_with('g') || word.starts_with('v') ? 1 : 0);
    if (hex.size() > mostDigits && couldBeAccountNumber(hex)) return false;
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
  return !lower.starts_with('/') && !lower.starts_with('~') && !holdsAddress(text) &&
         std::ranges::none_of(std::initializer_list<std::string_view>{"@", ":/", "users/", "home/"},
                              [&](auto part) { return lower.find(part) != std::string::npos; });
}

}  // namespace replay
