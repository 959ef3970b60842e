#include "convert/anonymize/value_scrubber.h"

#include <fmt/format.h>

#include <algorithm>

#include "convert/anonymize/text_shapes.h"
#include "core/error_from.h"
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

/// Whether a command of `kind` has room for text or bytes.
bool canHoldText(const TypeTable& types, std::string_view kind) {
  std::vector<bool> isSeen(types.structs().size());
  std::vector<const StructType*> waiting = {&types.root()};
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const StructType& holder = *waiting[next];
    for (const FieldType& field : holder.fields) {
      if (&holder == types.kindUnion() && field.inUnion() && field.name != kind) continue;
      const ValueType type = field.type;
      if (type.kind == TypeKind::Text || isOpaque({type.kind}) ||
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
      found = kindsWithText_.emplace(kind, canHoldText(*types, kind)).first;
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
    errorFrom([&] { json = &document_.parse(schema.toJson(bytes)); });
  } else if (schema == Schema::json()) {
    json = document_.tryParse(asText(bytes));
  }
  if (json == nullptr) {
    return !bytes.empty() && places_.blanksBytes(path_) ? std::optional(Buffer()) : std::nullopt;
  }
  out_.clear();
  hasChanged_ = false;
  types_ != nullptr ? writeTyped(*json, {TypeKind::Struct}) : writeJson(*json, false);
  return hasChanged_ ? std::optional(schema.fromJson(out_.text())) : std::nullopt;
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

void ValueScrubber::writeJson(const Json& json, bool isMember) {
  if (isExactText(json)) {
    const bool isKind = isCommand_ && json.key() == kindKey && json.is(Json::Type::String) &&
                        isSchemaName(json.asString());
    isKind ? void(out_.raw(json.raw())) : writeText(json);
  } else if (json.is(Json::Type::Object)) {
    writeObject(json, isMember);
  } else if (json.is(Json::Type::Array)) {
    writeList(json, [&](const Json& element) { writeJson(element, false); });
  } else {
    writeNumber(json);
  }
}

void ValueScrubber::writeObject(const Json& object, bool isMember) {
  const bool mayBeData = isMember && couldBeMap(object);
  // In a command such as {"move":{…}}, the only member is the command itself.
  const bool isWrapper = isCommand_ && !isMember && object.size() == 1;
  const std::size_t length = path_.size();
  out_.beginObject();
  for (const Json& member : object) {
    const std::string renamed = renamedKey(member.key());
    const std::string key = keyOf(renamed, mayBeData);
    hasChanged_ = hasChanged_ || key != member.key();
    out_.key(key);
    path_.append(".").append(isIdentifier(renamed) && !scrubber_.aliases.isAlias(renamed) ? renamed
                                                                                          : "*");
    writeJson(member, !isWrapper);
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

std::string ValueScrubber::keyOf(std::string_view key, bool mayBeData) {
  std::string result(key);
  if (isPlain(key) || isCommonKey(key) || (!mayBeData && isSchemaName(key))) return result;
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

void ValueScrubber::writeNumber(const Json& json) {
  const std::string_view number = json.numberText();
  std::string_view result = json.raw();
  if (couldBeAccountNumber(number) && !(isRenamed && scrubber_.aliases.isAlias(number))) {
    const std::string* alias = scrubber_.aliases.ofNumber(number);
    if (alias != nullptr && !alias->empty()) {
      result = *alias;
    } else if (alias != nullptr ? places_.blanksText(path_, number)
                                : places_.blanksExactly(path_)) {
      result = "0";
    }
  }
  hasChanged_ = hasChanged_ || result != json.raw();
  out_.raw(result);
}

}  // namespace replay
