#include "convert/anonymize/value_scrubber.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "convert/anonymize/text_shapes.h"
#include "core/error_from.h"
#include "core/packed.h"
#include "core/text.h"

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

/// One programmer does not write both `IdaMoss` and `bo_lind`.
bool mixesCases(const Json& object) {
  bool hasSmall = false;
  bool hasCapital = false;
  for (const Json& member : object) {
    const std::string_view key = member.key();
    const std::size_t small = key.find_first_of("abcdefghijklmnopqrstuvwxyz");
    hasSmall = hasSmall || (small == 0 && key != kindKey);
    hasCapital = hasCapital || (small == 1 && key[0] >= 'A' && key[0] <= 'Z');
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
  const auto found = findNearest(scrubber_.vocabulary, path);
  return found != scrubber_.vocabulary.end() && isTitle(text) &&
         (found->second == Scrubber::Shape::Title || text.find(' ') == std::string_view::npos);
}

bool ValueScrubber::dropsAsChat(std::string_view kind) const {
  return scrubber_.isChat(kind) && !places_.isNamed(fmt::format("{}.{}", place::commands, kind));
}

std::optional<std::string> ValueScrubber::text(std::string_view path, std::string_view text,
                                               Aliases::Match match) {
  const Aliases& aliases = scrubber_.aliases;
  std::string result(text);
  const bool isChosen = places_.blanksExactly(path);
  if (isRenamed && isPlain(text)) return result;
  if (isVocabulary(path, text)) {
    // The game needs these as they are, so a name in one is left to the user.
    if (!aliases.occursIn(text) && !isChosen) return result;
  } else {
    result = aliases.replacedIn(text, match);
    if (isPlain(result)) return result;
  }
  return places_.blanksText(path, result) ? std::nullopt : std::optional(std::move(result));
}

std::optional<Buffer> ValueScrubber::value(std::string_view path, const Schema& schema,
                                           Bytes bytes) {
  path_ = path;
  isCommand_ = false;
  return scrub(schema, bytes);
}

std::optional<Buffer> ValueScrubber::command(std::string_view kind, const Schema& schema,
                                             Bytes payload) {
  path_ = place::commands;
  isCommand_ = true;
  if (const TypeTable* types = TypeTable::of(schema)) {
    auto found = kindsWithText_.find(kind);
    if (found == kindsWithText_.end())
      found = kindsWithText_.emplace(kind, canHoldText(*types, kind, scrubber_.isOwnGame)).first;
    const bool mayHoldId = scrubber_.aliases.hasNumbers() || places_.isNamed(place::commands);
    if (!found->second && !mayHoldId) return std::nullopt;
  } else if (kind != schema.name() && isSchemaName(kind)) {
    path_.append(".").append(kind);
  }
  return scrub(schema, payload);
}

std::optional<Buffer> ValueScrubber::scrub(const Schema& schema, Bytes bytes) {
  types_ = TypeTable::of(schema);
  const Json* json = nullptr;
  if (types_ != nullptr) {
    places_.noteFields(path_, *types_, types_->root());
    errorFrom([&] { json = &document_.parse(schema.toJson(bytes)); });
  } else if (schema.isJson()) {
    errorFrom([&] { json = &document_.parse(packed::textOf(bytes, out_)); });
  }
  if (json == nullptr) {
    return !bytes.empty() && places_.blanksBytes(path_) ? std::optional(Buffer()) : std::nullopt;
  }
  out_.clear();
  hasChanged_ = false;
  types_ != nullptr ? writeTyped(*json, {TypeKind::Struct}) : writeJson(*json, Position::Top);
  // The types of a packed value may hold a name that the value does not show. Its text has none.
  if (!hasChanged_ && types_ == nullptr && packed::isPacked(bytes))
    hasChanged_ = namesPerson(document_.parse(packed::typesOf(bytes)));
  return hasChanged_ ? std::optional(schema.fromJson(out_.text())) : std::nullopt;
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
void ValueScrubber::writeList(const Json& list, const Write& write) {
  out_.beginArray();
  for (const Json& element : list) {
    if (isChatCommand(element)) {
      hasChanged_ = true;
      scrubber_.noteRemoved("chat inside " + path_);
    } else {
      write(element);
    }
  }
  out_.endArray();
}

void ValueScrubber::writeJson(const Json& json, Position position) {
  if (isExactText(json)) {
    writeText(json);
  } else if (json.is(Json::Type::Object)) {
    writeObject(json, position);
  } else if (json.is(Json::Type::Array)) {
    writeArray(json);
  } else {
    writeNumber(json);
  }
}

void ValueScrubber::writeArray(const Json& list) {
  const bool isBytes = list.size() >= 3 && (*list.begin()).is(Json::Type::Number) &&
                       scrubber_.isOwnGame && namesBytes(path_);
  if (isBytes && places_.blanksBytes(path_)) {
    hasChanged_ = true;
    out_.raw("[]");
    return;
  }
  const std::string keys = list.size() > 1 ? keysOf(*list.begin()) : "";
  bool repeats = !keys.empty();
  for (const Json& element : list) repeats = repeats && keysOf(element) == keys;
  writeList(list, [&](const Json& element) {
    writeJson(element, repeats ? Position::RepeatedElement : Position::Element);
  });
}

ValueScrubber::Fields ValueScrubber::fieldsOf(const Json& object, Position position) {
  if (position == Position::Member && couldBeMap(object)) return Fields::Common;
  // A real game's format says where its players' names are.
  if (!scrubber_.isOwnGame) return Fields::All;
  const auto hasFieldWords = [&] {
    std::size_t count = 0;
    for (const Json& member : object) count += endsInFieldWord(member.key()) ? 1 : 0;
    // One name among many may end in such a word by chance.
    return count * 4 >= object.size();
  };
  // The top of a command or a state comes again and again, but there is only one config.
  const bool recurs = position == Position::RepeatedElement ||
                      (position == Position::Top && path_ != place::config);
  const bool isMixed = mixesCases(object);
  if (recurs || hasFieldWords()) return isMixed ? Fields::WithFieldWord : Fields::All;
  if (position != Position::Body || isMixed) return Fields::Common;
  bool isSettled = true;
  for (const Json& member : object)
    isSettled = isSettled && (isCommonKey(member.key()) || isPlain(renamedKey(member.key())));
  return !isSettled && places_.awaitsRepeat(path_ + place::keys, keysOf(object)) ? Fields::All
                                                                                 : Fields::Common;
}

void ValueScrubber::writeObject(const Json& object, Position position) {
  const Fields fields = fieldsOf(object, position);
  const bool isCommand = isCommand_ && position == Position::Top;
  // A command may be one of a list.
  const bool isWrapper = isCommand_ && position != Position::Member && position != Position::Body &&
                         object.size() == 1;
  const std::size_t length = path_.size();
  out_.beginObject();
  for (const Json& member : object) {
    const std::string renamed = renamedKey(member.key());
    const std::string key = keyOf(renamed, fields);
    hasChanged_ = hasChanged_ || key != member.key();
    out_.key(key);
    path_.append(".").append(isIdentifier(renamed) && !scrubber_.aliases.isAlias(renamed) ? renamed
                                                                                          : "*");
    places_.notePath(path_);
    if (key == kindKey && isCommand && member.is(Json::Type::String) &&
        isSchemaName(member.asString())) {
      out_.raw(member.raw());
    } else {
      writeJson(member, isWrapper ? Position::Body : Position::Member);
    }
    path_.resize(length);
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

std::string ValueScrubber::keyOf(std::string_view key, Fields fields) {
  std::string result(key);
  // A key with a hyphen is often a host's name, unless it is a command's kind.
  const bool mayBeHost =
      scrubber_.isOwnGame && key.find('-') != std::string_view::npos && path_ != place::commands;
  const bool isField =
      (fields == Fields::All && !mayBeHost) || (fields != Fields::Common && endsInFieldWord(key));
  if (isPlain(key) || isCommonKey(key) || (isField && isSchemaName(key))) return result;
  // A user who typed the key as part of a path has seen it.
  if (places_.isNamed(fmt::format("{}.{}", path_, key))) return result;
  const std::string path = path_ + place::keys;
  if (isVocabulary(path, key) && isSchemaName(key)) return result;
  if (!places_.blanksText(path, key)) return result;
  // The keys of an object have to stay apart.
  return blankedKeys_.emplace(key, fmt::format("key{}", blankedKeys_.size() + 1)).first->second;
}

void ValueScrubber::writeTyped(const Json& json, ValueType type) {
  if (json.is(Json::Type::Null)) {
    out_.null();
  } else if (isOpaque(type)) {
    const std::string_view none = type.isList() ? "[]" : "\"\"";
    const bool blanks = json.raw() != none && places_.blanksBytes(path_);
    hasChanged_ = hasChanged_ || blanks;
    out_.raw(!blanks ? json.raw() : type.is(TypeKind::AnyPointer) ? "null" : none);
  } else if (type.isList()) {
    writeList(json, [&](const Json& element) { writeTyped(element, type.element()); });
  } else if (type.kind == TypeKind::Struct || type.kind == TypeKind::Group) {
    const std::size_t length = path_.size();
    // The members were printed in the order of the fields, with some left out.
    auto field = types_->structs()[type.index].fields.begin();
    out_.beginObject();
    for (const Json& member : json) {
      while (field->name != member.key()) ++field;
      out_.key(member.key());
      path_.append(".").append(member.key());
      writeTyped(member, field->type);
      path_.resize(length);
    }
    out_.endObject();
  } else {
    type.kind == TypeKind::Text ? writeText(json) : writeNumber(json);
  }
}

void ValueScrubber::writeText(const Json& json) {
  // The game reads these strings, so a name inside a longer word is left to the user.
  const auto match = scrubber_.isOwnGame ? Aliases::Match::WholeWords : Aliases::Match::Anywhere;
  const std::string was = json.asExactText();
  const std::string now = text(path_, was, match).value_or("");
  hasChanged_ = hasChanged_ || now != was;
  now == was ? out_.raw(json.raw()) : out_.exactText(now);
}

bool ValueScrubber::isIdOfPerson(double magnitude) const {
  constexpr double firstSteamId = 76561197960265728.0;
  if (magnitude >= firstSteamId && magnitude < firstSteamId + 0x1p32) return true;
  // The largest integer of a type stands for nobody.
  for (const double none : {0x1p31 - 1, 0x1p32 - 1, 0x1p63, 0x1p64}) {
    if (magnitude == none) return false;
  }
  // Real games number their units and orders with ten digits.
  const bool isId = scrubber_.isOwnGame && namesId(path_);
  return magnitude >= 1e9 ? isId || namesAccount(path_) : isId && namesAccount(path_);
}

void ValueScrubber::writeNumber(const Json& json) {
  const std::string_view number = json.numberText();
  const std::string_view digits = number.substr(number.starts_with('-') ? 1 : 0);
  std::string_view result = json.raw();
  const double magnitude = digits.size() < 5 ? 0 : parseDecimal<double>(digits).value_or(0);
  if (magnitude >= 1e4 && magnitude == std::floor(magnitude) &&
      !(isRenamed && scrubber_.aliases.isAlias(number))) {
    const std::string* alias = scrubber_.aliases.ofNumber(digits);
    if (alias != nullptr && !alias->empty() && digits == number) {
      result = *alias;
    } else if (alias != nullptr || isIdOfPerson(magnitude)) {
      if (places_.blanksText(path_, number)) result = "0";
    } else if (places_.blanksExactly(path_) ||
               // A shorter id in a command or a state is most likely that of a unit.
               (path_.starts_with(place::config) && places_.blanks(path_) && namesId(path_))) {
      result = "0";
    }
  }
  hasChanged_ = hasChanged_ || result != json.raw();
  out_.raw(result);
}

}  // namespace replay
