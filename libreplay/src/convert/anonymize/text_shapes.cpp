#include "convert/anonymize/text_shapes.h"

#include <algorithm>
#include <regex>

#include "core/parse_number.h"
#include "core/text.h"

namespace replay {
namespace {

/// A run of this many digits may be an account's number.
constexpr std::size_t longNumber = 5;

constexpr std::string_view commonKeys =
    " row col column width height left right top bottom up down from min max start end count size "
    "value speed angle pos position velocity score level lives health mana gold food wood stone "
    "metal energy ammo time tick turn unit target owner ";

constexpr std::string_view fieldWords =
    " x y z dx dy vx vy id hp xp ai acceleration action active age agent alive amount armor "
    "armour axis ball board body bonus bot budget building bullet button capacity card cell "
    "chance chat checksum choice code coin color colour command config cooldown cost counter "
    "damage data deck delay delta density depth difficulty dir direction distance duration "
    "economy effect elo enabled enemies enemy entities entity event factor fire flag fog force "
    "fps frame frequency friction friend game goal gravity grid group hand hash heading host idx "
    "index input interval inventory item jump key kind layer length limit lobby map mask mass "
    "match message mode money move ms multiplier name node num number object offset opponent "
    "option order path peer period phase physics piece pitch player point population port power "
    "pressed price priority probability projectile quantity queue radius random range rank rate "
    "rating ratio resource rng rotation round rule scale seat second seed session setting side "
    "slot spawn spell spread stat state status step strength sum team terrain text threshold "
    "tile timeout timer to total type version volume wave weapon weight world yaw zone ";

bool isSmall(char byte) { return byte >= 'a' && byte <= 'z'; }
bool isCapital(char byte) { return byte >= 'A' && byte <= 'Z'; }
bool isLetter(char byte) { return isSmall(byte) || isCapital(byte); }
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
  while (!text.empty() && isDigit(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether `list` has `word`, in any case. `list` has a space before and after each of its words.
bool isAmong(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  // The search leaves the spaces out, since it would stop at every one of them.
  const std::string lower = toLower(word);
  for (std::size_t at = 0; (at = list.find(lower, at)) != std::string_view::npos; ++at) {
    if (list[at - 1] == ' ' && list[at + lower.size()] == ' ') return true;
  }
  return false;
}

/// `Ids` of `config.steamIds`, and `ID` of `userID2`.
std::string_view lastWordOf(std::string_view name) {
  while (!name.empty() && !isSmall(name.back()) && !isCapital(name.back())) name.remove_suffix(1);
  std::size_t start = name.size();
  while (start > 0 && isSmall(name[start - 1])) --start;
  // An acronym may have the s of a plural.
  const bool isAcronym = name.size() - start <= 1;
  while (start > 0 && isCapital(name[start - 1])) {
    --start;
    if (!isAcronym) break;
  }
  return name.substr(start);
}

bool endsInOneOf(std::string_view name, std::string_view words) {
  const std::string_view word = lastWordOf(name);
  return isAmong(word, words) ||
         (word.ends_with('s') && isAmong(word.substr(0, word.size() - 1), words));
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

bool isCommonKey(std::string_view key) {
  if (key.find_first_not_of(decimalDigits) == std::string_view::npos)
    return !couldBeAccountNumber(key);
  return (key.size() <= 2 && isIdentifier(key)) || isAmong(key, commonKeys);
}

bool endsInFieldWord(std::string_view key) {
  return isIdentifier(key) &&
         (key.size() == 1 || endsInOneOf(key, commonKeys) || endsInOneOf(key, fieldWords));
}

bool isOneWord(std::string_view name) { return name.starts_with(lastWordOf(name)); }

bool namesId(std::string_view path) {
  return endsInOneOf(path,
                     " id uid uuid guid xuid ip account user phone steam steamid userid accountid "
                     "playerid player owner host ");
}

bool namesAccount(std::string_view path) {
  const std::string lower = toLower(path);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"account", "steam", "user", "phone", "discord",
                                              "xuid", "playerid", "player_id"},
      [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

bool namesBytes(std::string_view path) {
  return endsInOneOf(path, " name nick nickname username text ip host addr address mac ");
}

}  // namespace replay
