#include "convert/anonymize/value_scrubber.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "convert/anonymize/text_shapes.h"
#include "core/error_from.h"
#include "core/packed.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay {
namespace {

constexpr std::string_view kindKey = "type";

/// A list of bytes is how a C struct holds a name.
bool isOpaque(ValueType type) {
  const bool isByte = type.kind == TypeKind::UInt8 || type.kind == TypeKind::Int8;
  return type.is(TypeKind::Data) || type.is(TypeKind::AnyPointer) ||
         (isByte && type.listDepth == 1);
}

bool canHoldId(const FieldType& field) {
  const unsigned bits = field.type.kind < TypeKind::Enum ? ValueType{field.type.kind}.bits() : 0;
  return bits == 64 || (bits == 32 && (namesId(field.name) || namesAccount(field.name)));
}

/// Whether a command of `kind` has room for text, for bytes or, if `seeksIds`, for a person's id.
bool canHoldText(const TypeTable& types, std::string_view kind, bool seeksIds) {
  std::vector<bool> isSeen(types.structs().size());
  std::vector<const StructType*> waiting = {&types.root()};
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const StructType& holder = *waiting[next];
    for (const FieldType& field : holder.fields) {
      if (&holder == types.kindUnion() && field.inUnion() && field.name != kind) continue;
      const ValueType type = field.type;
      if (type.kind == TypeKind::Text || (seeksIds && canHoldId(field)) || isOpaque({type.kind}) ||
          isOpaque({type.kind, std::min<std::uint8_t>(type.listDepth, 1)})) {
        return true;
      }
      if (type.kind != TypeKind::Struct && type.kind != TypeKind::Group) continue;
      // A command that holds commands may hold any kind.
      if (type.index == 0 && types.kindUnion() != nullptr) return true;
      if (!isSeen[type.index]) waiting.push_back(&types.structs()[type.index]);
      isSeen[type.index] = true;
    }
  }
  return false;
}

/// JSON does not tell a struct from a map. But the values of a map are all of one type.
bool couldBeMap(const Json& object) {
  std::optional<Json::Type> type;
  for (const Json& member : object) {
    if (member.is(Json::Type::Null)) continue;
    if (member.key() == kindKey || !member.is(type.value_or(member.type()))) return false;
    type = member.type();
  }
  return true;
}

std::string keysOf(const Json& object) {
  std::string keys;
  for (const Json& member : object) keys.append(keys.empty() ? "" : ", ").append(member.key());
  return keys;
}

/// Whether `list` has several objects, and all have the same keys.
bool repeatsKeys(const Json& list) {
  if (list.size() < 2) return false;
  const Json& first = *list.begin();
  if (!first.is(Json::Type::Object) || keysOf(first).empty()) return false;
  for (const Json& element : list) {
    if (!element.is(Json::Type::Object) || element.size() != first.size()) return false;
    auto wanted = first.begin();
    for (const Json& member : element) {
      if (member.key() != (*wanted).key()) return false;
      ++wanted;
    }
  }
  return true;
}

/// One programmer does not write both `IdaMoss` and `bo_lind`.
bool mixesCases(const Json& object) {
  bool hasSmall = false;
  bool hasCapital = false;
  for (const Json& member : object) {
    const std::string_view key = member.key();
    const auto isSmall = [&](std::size_t at) {
      return at < key.size() && key[at] >= 'a' && key[at] <= 'z';
    };
    hasSmall = hasSmall || (isSmall(0) && key != kindKey);
    hasCapital = hasCapital || (isSmall(1) && key[0] >= 'A' && key[0] <= 'Z');
  }
  return hasSmall && hasCapital;
}

}  // namespace

bool isExactText(const Json& json) {
  const Json* bytes = json.size() == 1 ? json.find("base64") : nullptr;
  return json.is(Json::Type::String) ||
         (bytes != nullptr && bytes->is(Json::Type::String) && fromBase64(bytes->asString()));
}

bool ValueScrubber::isPlain(std::string_view text) const {
  if (isRole(text, scrubber_.lastSeat) || text == "NaN" || text == "Infinity" ||
      text == "-Infinity") {
    return true;
  }
  for (std::string_view word; !(word = takeLettersAndDigits(text)).empty();) {
    if (!scrubber_.aliases.isAlias(word)) return false;
  }
  return true;
}

bool ValueScrubber::isSchemaName(std::string_view text) const {
  return isIdentifier(text) && !scrubber_.aliases.occursIn(text);
}

bool ValueScrubber::isVocabulary(std::string_view path, std::string_view text) const {
  if (scrubber_.vocabulary.empty()) return false;
  const auto found = findNearest(scrubber_.vocabulary, path);
  return found != scrubber_.vocabulary.end() && isTitle(text) &&
         (found->second == Scrubber::Shape::Title || text.find(' ') == std::string_view::npos);
}

bool ValueScrubber::dropsAsChat(std::string_view kind) const {
  return scrubber_.isChat(kind) && !places_.isNamed(fmt::format("{}.{}", place::commands, kind));
}

std::optional<std::string> ValueScrubber::text(const Places::Path& path, std::string_view text,
                                               Aliases::Match match) {
  const Aliases& aliases = scrubber_.aliases;
  const bool isChosen = places_.blanksExactly(path);
  if (isRenamed && isPlain(text)) return std::string(text);
  // The game needs its vocabulary as it is, so a name in that is left to the user.
  const bool isKnown = isVocabulary(path.text(), text);
  std::string result = isKnown ? std::string(text) : aliases.replacedIn(text, match);
  const bool stays = places_.isDoneWith(path) ||
                     (isKnown ? !aliases.occursIn(text) && !isChosen : isPlain(result)) ||
                     !places_.blanksText(path, result);
  return stays ? std::optional(std::move(result)) : std::nullopt;
}

void ValueScrubber::begin(const Schema& schema, bool isCommand) {
  cache_.refresh(2 * scrubber_.aliases.revision() + (isRenamed ? 1 : 0));
  types_ = TypeTable::of(schema);
  isCommand_ = isCommand;
}

std::optional<Buffer> ValueScrubber::value(std::string_view path, const Schema& schema,
                                           Bytes bytes) {
  begin(schema, false);
  PlaceCache::Spare spare;
  const auto make = [&] { return CachedPlace{std::string(path)}; };
  // Each save may be typed or JSON, and only JSON has keys to rename.
  CachedPlace& root = types_ != nullptr ? cache_.typedValues : cache_.jsonValues;
  return scrub(cache_.below(root, path, spare, make), schema, bytes, nullptr);
}

ValueScrubber::ScrubbedCommand ValueScrubber::command(KindFinder& kindOf, const Schema& schema,
                                                      Bytes payload) {
  begin(schema, true);
  const Json* json = schema.isJson() ? &document_.parse(asText(payload)) : nullptr;
  const std::string_view kind = json != nullptr ? kindOf.ofParsed(*json) : kindOf(payload);
  PlaceCache::Spare spare;
  CachedPlace& top = cache_.below(cache_.kinds, kind, spare, [&] {
    const bool isInPath = types_ == nullptr && kind != schema.name() && isSchemaName(kind);
    return CachedPlace{isInPath ? fmt::format("{}.{}", place::commands, kind) : place::commands};
  });
  if (remembered(top.isChat, [&] { return dropsAsChat(kind); })) return {.isDropped = true};
  const bool isWorthReading = remembered(top.canHoldText, [&] {
    const bool mayHoldId = scrubber_.aliases.hasNumbers() || places_.isNamed(place::commands);
    return types_ == nullptr || mayHoldId || canHoldText(*types_, kind, scrubber_.isOwnGame);
  });
  return {.changed = isWorthReading ? scrub(top, schema, payload, json) : std::nullopt};
}

/// `json` is null unless `bytes` have been parsed already.
std::optional<Buffer> ValueScrubber::scrub(CachedPlace& top, const Schema& schema, Bytes bytes,
                                           const Json* json) {
  if (types_ != nullptr) {
    places_.noteFields(top.path.text(), *types_, types_->root());
    errorFrom([&] {
      out_.clear();
      writeValue(out_, schema, bytes);
      json = &document_.parse(out_.text());
    });
  } else if (schema.isJson() && json == nullptr) {
    errorFrom([&] { json = &document_.parse(packed::textOf(bytes, out_)); });
  }
  if (json == nullptr) {
    return !bytes.empty() && places_.blanksBytes(top.path) ? std::optional(Buffer()) : std::nullopt;
  }
  out_.clear();
  hasChanged_ = false;
  types_ != nullptr ? writeTyped(top, *json, {TypeKind::Struct})
                    : writeJson(top, *json, Position::Top);
  // The types of a packed value may hold a name that the value does not show. Its text has none.
  if (!hasChanged_ && types_ == nullptr && packed::isPacked(bytes))
    hasChanged_ = namesPerson(document_.parse(packed::typesOf(bytes)));
  if (!hasChanged_) return std::nullopt;
  return types_ != nullptr ? toBuffer(ValueParser(schema).parse(document_.parse(out_.text())))
                           : toBuffer(asBytes(out_.text()));
}

bool ValueScrubber::namesPerson(const Json& packedType) const {
  if (!packedType.is(Json::Type::Object)) return false;
  const auto holdsName = [&](const Json& value) {
    const std::string_view text = value.is(Json::Type::String) ? value.asString() : value.raw();
    return !value.is(Json::Type::Null) && !(isRenamed && isPlain(text)) &&
           scrubber_.aliases.replacedIn(text, Aliases::Match::WholeWords) != text;
  };
  for (const Json& member : packedType) {
    const bool hasParts = member.key() == "names" || member.key() == "struct";
    if (!hasParts && (member.key() == "const" ? holdsName(member) : namesPerson(member)))
      return true;
    if (!hasParts || !member.is(Json::Type::Object)) continue;
    for (const Json& part : member) {
      if (member.key() == "names" ? holdsName(part)
                                  : renamedKey(part.key()) != part.key() || namesPerson(part))
        return true;
    }
  }
  return false;
}

bool ValueScrubber::isChatCommand(const Json& json) const {
  if (!isCommand_ || !scrubber_.isOwnGame || !json.is(Json::Type::Object)) return false;
  const Json* kind = json.find(kindKey);
  if (kind != nullptr && kind->is(Json::Type::String)) return dropsAsChat(kind->asString());
  return json.size() == 1 && dropsAsChat((*json.begin()).key());
}

/// A command such as a batch holds a list of others, from which chat is taken out.
template <typename Write>
void ValueScrubber::writeList(const CachedPlace& at, const Json& list, const Write& write) {
  out_.beginArray();
  for (const Json& element : list) {
    if (isChatCommand(element)) {
      hasChanged_ = true;
      scrubber_.noteRemoved("chat inside " + at.path.text());
    } else {
      write(element);
    }
  }
  out_.endArray();
}

void ValueScrubber::writeJson(CachedPlace& at, const Json& json, Position position) {
  if (isExactText(json)) {
    writeText(at, json);
  } else if (json.is(Json::Type::Object)) {
    writeObject(at, json, position);
  } else if (json.is(Json::Type::Array)) {
    writeArray(at, json);
  } else {
    writeNumber(at, json);
  }
}

void ValueScrubber::writeArray(CachedPlace& at, const Json& list) {
  const bool isBytes = list.size() >= 3 && (*list.begin()).is(Json::Type::Number) &&
                       scrubber_.isOwnGame &&
                       remembered(at.namesBytes, [&] { return namesBytes(at.path.text()); });
  if (isBytes && places_.blanksBytes(at.path)) {
    hasChanged_ = true;
    out_.raw("[]");
    return;
  }
  const Position position = repeatsKeys(list) ? Position::RepeatedElement : Position::Element;
  writeList(at, list, [&](const Json& element) { writeJson(at, element, position); });
}

CachedPlace& ValueScrubber::memberOf(CachedPlace& holder, std::string_view key,
                                     PlaceCache::Spare& spare) {
  return cache_.below(holder, key, spare, [&] {
    std::string renamed = renamedKey(key);
    const bool isStep = isIdentifier(renamed) && !scrubber_.aliases.isAlias(renamed);
    std::string path = holder.path.text() + "." + (isStep ? renamed : "*");
    places_.notePath(path);
    return CachedPlace{std::move(path), std::move(renamed)};
  });
}

bool ValueScrubber::hasFieldWords(CachedPlace& at, const Json& object) {
  // One name among many may end in such a word by chance.
  const std::size_t fewest = (object.size() + 3) / 4;
  std::size_t count = 0;
  PlaceCache::Spare spare;
  for (auto member = object.begin(); member != object.end() && count < fewest; ++member) {
    const std::string_view key = (*member).key();
    const auto find = [&] { return endsInFieldWord(key); };
    count += remembered(memberOf(at, key, spare).keyEndsInFieldWord, find) ? 1 : 0;
  }
  return count == fewest;
}

bool ValueScrubber::hasOnlySettledKeys(CachedPlace& at, const Json& object) {
  PlaceCache::Spare spare;
  for (const Json& member : object) {
    CachedPlace& below = memberOf(at, member.key(), spare);
    const auto find = [&] { return isCommonKey(member.key()) || isPlain(below.renamedKey); };
    if (!remembered(below.keyIsSettled, find)) return false;
  }
  return true;
}

ValueScrubber::Fields ValueScrubber::fieldsOf(CachedPlace& at, const Json& object,
                                              Position position) {
  if (position == Position::Member && couldBeMap(object)) return Fields::Common;
  // A real game's format says where its players' names are.
  if (!scrubber_.isOwnGame) return Fields::All;
  // The top of a command or a state comes again and again, but there is only one config.
  const bool recurs =
      position == Position::RepeatedElement ||
      (position == Position::Top && (isCommand_ || at.path.text() != place::config));
  const bool isMixed = mixesCases(object);
  if (recurs || hasFieldWords(at, object)) return isMixed ? Fields::WithFieldWord : Fields::All;
  if (position != Position::Body || isMixed || hasOnlySettledKeys(at, object))
    return Fields::Common;
  return places_.awaitsRepeat(at.path.text() + place::keys, keysOf(object)) ? Fields::All
                                                                            : Fields::Common;
}

void ValueScrubber::writeObject(CachedPlace& at, const Json& object, Position position) {
  const Fields fields = fieldsOf(at, object, position);
  const bool isCommand = isCommand_ && position == Position::Top;
  // A command may be one of a list.
  const bool isWrapper = isCommand_ && position != Position::Member && position != Position::Body &&
                         object.size() == 1;
  PlaceCache::Spare spare;
  out_.beginObject();
  for (const Json& member : object) {
    CachedPlace& below = memberOf(at, member.key(), spare);
    const std::string& key =
        remembered(below.writtenKeys.at(static_cast<std::size_t>(fields)),
                   [&] { return keyOf(at.path.text(), below.renamedKey, fields); });
    hasChanged_ = hasChanged_ || key != member.key();
    out_.key(key);
    if (isCommand && key == kindKey && member.is(Json::Type::String) &&
        isSchemaName(member.asString())) {
      out_.raw(member.raw());
    } else {
      writeJson(below, member, isWrapper ? Position::Body : Position::Member);
    }
  }
  out_.endObject();
}

std::string ValueScrubber::renamedKey(std::string_view key) const {
  const Aliases& aliases = scrubber_.aliases;
  std::string was(key);
  if (isRenamed && isPlain(key)) return was;
  std::string now = aliases.replacedIn(key, Aliases::Match::WholeWords);
  // A player called Max must not change the fields `max` and `max_speed`.
  const bool isField =
      aliases.isAlias(now) ? isCommonKey(key) && aliases.of(was) == was : isIdentifier(key);
  return isField ? was : now;
}

std::string ValueScrubber::keyOf(const std::string& holder, std::string_view key, Fields fields) {
  std::string result(key);
  // A key with a hyphen is often a host's name, unless it is a command's kind.
  const bool mayBeHost =
      scrubber_.isOwnGame && key.find('-') != std::string_view::npos && holder != place::commands;
  const bool isField =
      (fields == Fields::All && !mayBeHost) || (fields != Fields::Common && endsInFieldWord(key));
  if (isPlain(key) || isCommonKey(key) || (isField && isSchemaName(key))) return result;
  // A user who typed the key as part of a path has seen it.
  if (places_.isNamed(fmt::format("{}.{}", holder, key))) return result;
  const std::string path = holder + place::keys;
  if (isVocabulary(path, key) && isSchemaName(key)) return result;
  if (!places_.blanksText(path, key)) return result;
  // The keys of an object have to stay apart.
  return blankedKeys_.emplace(key, fmt::format("key{}", blankedKeys_.size() + 1)).first->second;
}

void ValueScrubber::writeTyped(CachedPlace& at, const Json& json, ValueType type) {
  if (json.is(Json::Type::Null)) {
    out_.null();
  } else if (isOpaque(type)) {
    const std::string_view none = type.isList() ? "[]" : "\"\"";
    const bool blanks = json.raw() != none && places_.blanksBytes(at.path);
    hasChanged_ = hasChanged_ || blanks;
    out_.raw(!blanks ? json.raw() : type.is(TypeKind::AnyPointer) ? "null" : none);
  } else if (type.isList()) {
    writeList(at, json, [&](const Json& element) { writeTyped(at, element, type.element()); });
  } else if (type.kind == TypeKind::Struct || type.kind == TypeKind::Group) {
    PlaceCache::Spare spare;
    // The members were printed in the order of the fields, with some left out.
    auto field = types_->structs()[type.index].fields.begin();
    out_.beginObject();
    for (const Json& member : json) {
      while (field->name != member.key()) ++field;
      out_.key(member.key());
      const auto make = [&] { return CachedPlace{at.path.text() + "." + field->name}; };
      writeTyped(cache_.below(at, field->name, spare, make), member, field->type);
    }
    out_.endObject();
  } else {
    type.kind == TypeKind::Text ? writeText(at, json) : writeNumber(at, json);
  }
}

void ValueScrubber::writeText(const CachedPlace& at, const Json& json) {
  // The game reads these strings, so a name inside a longer word is left to the user.
  const auto match = scrubber_.isOwnGame ? Aliases::Match::WholeWords : Aliases::Match::Anywhere;
  const std::string decoded = json.is(Json::Type::String) ? "" : json.asExactText();
  const std::string_view was = json.is(Json::Type::String) ? json.asString() : decoded;
  const std::string now = text(at.path, was, match).value_or("");
  hasChanged_ = hasChanged_ || now != was;
  now == was ? out_.raw(json.raw()) : out_.exactText(now);
}

bool ValueScrubber::isIdOfPerson(CachedPlace& at, double magnitude) const {
  constexpr double firstSteamId = 76561197960265728.0;
  if (magnitude >= firstSteamId && magnitude < firstSteamId + 0x1p32) return true;
  // The largest integer of a type stands for nobody.
  for (const double none : {0x1p31 - 1, 0x1p32 - 1, 0x1p63, 0x1p64}) {
    if (magnitude == none) return false;
  }
  // Real games number their units and orders with ten digits.
  const std::string& path = at.path.text();
  const bool isId = scrubber_.isOwnGame && remembered(at.namesId, [&] { return namesId(path); });
  const bool isAccount = remembered(at.namesAccount, [&] { return namesAccount(path); });
  return magnitude >= 1e9 ? isId || isAccount : isId && isAccount;
}

void ValueScrubber::writeNumber(CachedPlace& at, const Json& json) {
  const std::string& path = at.path.text();
  const std::string_view number = json.numberText();
  const std::string_view digits = number.substr(number.starts_with('-') ? 1 : 0);
  std::string_view result = json.raw();
  const double magnitude = digits.size() < 5 ? 0 : parseDecimal<double>(digits).value_or(0);
  if (magnitude >= 1e4 && magnitude == std::floor(magnitude) &&
      !(isRenamed && scrubber_.aliases.isAlias(number))) {
    const std::string* alias = scrubber_.aliases.ofNumber(digits);
    if (alias != nullptr && !alias->empty() && digits == number) {
      result = *alias;
    } else if (alias != nullptr || isIdOfPerson(at, magnitude)) {
      if (places_.blanksText(at.path, number)) result = "0";
    } else if (places_.blanksExactly(at.path) ||
               // A shorter id in a command or a state is most likely that of a unit.
               (path.starts_with(place::config) && places_.blanks(at.path) && namesId(path))) {
      result = "0";
    }
  }
  hasChanged_ = hasChanged_ || (result.data() != json.raw().data() && result != json.raw());
  out_.raw(result);
}

}  // namespace replay
