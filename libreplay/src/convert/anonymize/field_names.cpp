#include "convert/anonymize/field_names.h"

#include <algorithm>

#include "convert/anonymize/text_shapes.h"
#include "core/text.h"

namespace replay {
namespace {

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
