#include "core/packed.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/limits.h"
#include "core/value_json.h"
#include "replay/error.h"

namespace replay::packed {
namespace {

constexpr std::array<std::string_view, 22> kindNames{
    "bool",     "int8",    "int16",   "int32", "int64",  "uint8", "uint16", "uint32",
    "uint64",   "float32", "float64", "text",  "json",   "any",   "const",  "enum",
    "optional", "list",    "array",   "map",   "struct", "block"};
constexpr std::array<std::uint8_t, 11> numberBytes{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};

/// A level of JSON may pass through an any, an optional and a block.
constexpr int mostSteps = 4 * mostLevels;

std::optional<Kind> kindNamed(std::string_view name) {
  const auto* found = std::ranges::find(kindNames, name);
  if (found == kindNames.end()) return std::nullopt;
  return static_cast<Kind>(found - kindNames.begin());
}

std::string compactText(const Json& value) {
  JsonWriter out;
  writeJson(out, value);
  return out.text();
}

template <typename Integer>
std::optional<Integer> decimalKeyOf(const Json& member) {
  Integer number = 0;
  const std::string_view text = member.key();
  const auto [stop, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && stop == text.data() + text.size() ? std::optional(number)
                                                                   : std::nullopt;
}

Type parseType(const Json& json);

void parseEnum(const Json& json, Type& type) {
  if (!type.element->isInteger()) json.get("enum").failExpecting("an integer type");
  type.size = type.element->size;
  for (const Json& name : json.get("names").asObject()) {
    std::optional<std::uint64_t> number = decimalKeyOf<std::uint64_t>(name);
    if (!number) number = decimalKeyOf<std::int64_t>(name);
    if (!number) name.fail("its key is no integer");
    type.names.emplace(*number, compactText(name));
  }
}

void parseFields(const Json& json, Type& type) {
  type.size = 0;
  for (const Json& member : json.asObject()) {
    const Field& field =
        type.fields.emplace_back(Field{std::string(member.key()), parseType(member), type.size});
    const bool isFixed = type.size != Type::varies && field.type.size != Type::varies;
    type.size = isFixed ? type.size + field.type.size : Type::varies;
    type.byName.push_back(static_cast<std::uint32_t>(type.byName.size()));
  }
  std::ranges::sort(type.byName, {}, [&](std::uint32_t position) {
    return std::pair(std::string_view(type.fields[position].name), position);
  });
}

Type parseType(const Json& json) {
  if (json.is(Json::Type::String)) {
    if (json.asString() == "number") return {.kind = Kind::Float64, .size = 8, .printsWhole = true};
    const std::optional<Kind> kind = kindNamed(json.asString());
    if (!kind || kind > Kind::Any) json.failExpecting("a type");
    return {*kind,
            kind <= Kind::Float64 ? numberBytes[static_cast<std::size_t>(*kind)] : Type::varies};
  }
  const Json* inner = nullptr;
  Type type;
  for (const Json& member : json.asObject()) {
    const std::optional<Kind> kind = kindNamed(member.key());
    if (kind <= Kind::Any) continue;
    inner = &member;
    type.kind = *kind;
  }
  if (inner == nullptr) json.failExpecting("a type");
  if (type.kind == Kind::Const) {
    type.size = 0;
    type.names.emplace(0, compactText(*inner));
  } else if (type.kind == Kind::Struct) {
    parseFields(*inner, type);
  } else {
    type.element = std::make_unique<Type>(parseType(*inner));
  }
  if (type.kind == Kind::Enum) parseEnum(json, type);
  if (type.kind == Kind::Map) type.key = std::make_unique<Type>(parseType(json.get("key")));
  if (type.kind == Kind::Array) {
    type.count = json.get("count").asInteger<std::uint32_t>();
    if (type.element->size != Type::varies) type.size = type.element->size * type.count;
  }
  if (type.size != Type::varies && type.size > limits::blockBytes) json.fail("it is too large");
  return type;
}

const Type& nullConstant() {
  static const Type type{.kind = Kind::Const, .size = 0, .names = {{0, "null"}}};
  return type;
}

}  // namespace

void malformed(std::string_view problem) {
  throw Error(ErrorCode::BadInput, fmt::format("the packed state is malformed: {}", problem));
}

void tooDeep() { malformed("it is nested past the limit of 128 levels"); }

const Type& any() {
  static const Type type{Kind::Any};
  return type;
}

const Field* Type::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

Types::Types(std::string_view text) try : text_(text) {
  if (text.size() > limits::schemaBytes)
    throw Error(ErrorCode::Limit, "they are past the limit of 4 MiB");
  JsonDocument document;
  for (const Json& member : document.parse(text).asObject()) {
    const std::optional<std::uint32_t> tag = decimalKeyOf<std::uint32_t>(member);
    if (!tag || !types_.emplace(*tag, parseType(member)).second)
      member.fail("its key is no tag, or is repeated");
  }
} catch (const Error& error) {
  throw error.at("the types of the packed state");
}

const Type& Types::tagged(std::uint32_t tag) const {
  const auto found = types_.find(tag);
  if (found == types_.end()) malformed(fmt::format("no type has the tag {}", tag));
  return found->second;
}

bool Cursor::flag() {
  const auto byte = number<std::uint8_t>();
  if (byte > 1) malformed("a flag is neither 0 nor 1");
  return byte != 0;
}

std::uint64_t Cursor::integer(const Type& type) {
  switch (type.size) {
    case 1:
      return type.isSigned() ? std::int64_t{number<std::int8_t>()} : number<std::uint8_t>();
    case 2:
      return type.isSigned() ? std::int64_t{number<std::int16_t>()} : number<std::uint16_t>();
    case 4:
      return type.isSigned() ? std::int64_t{number<std::int32_t>()} : number<std::uint32_t>();
    default:
      return number<std::uint64_t>();
  }
}

std::uint32_t Cursor::length(const Type& type) {
  return type.kind == Kind::Array ? type.count : number<std::uint32_t>();
}

const Type& Cursor::enter(const Type& type, bool entersBlocks) {
  for (const Type* inner = &type;;) {
    if (inner->kind == Kind::Any) {
      inner = &tagged();
    } else if (inner->kind == Kind::Optional) {
      inner = flag() ? inner->element.get() : &nullConstant();
    } else if (inner->kind == Kind::Block && entersBlocks) {
      if (number<std::uint32_t>() > left()) malformed("its data ends too soon");
      inner = inner->element.get();
    } else {
      return *inner;
    }
  }
}

void Cursor::skipVarying(const Type& type, int depth) {
  if (depth > mostSteps) tooDeep();
  switch (type.kind) {
    case Kind::Any:
      return skip(tagged(), depth + 1);
    case Kind::Optional:
      if (flag()) skip(*type.element, depth + 1);
      return;
    case Kind::Struct:
      for (const Field& field : type.fields) skip(field.type, depth + 1);
      return;
    case Kind::List:
    case Kind::Array:
    case Kind::Map: {
      const std::size_t count = length(type);
      const std::size_t keyBytes = type.key ? type.key->size : 0;
      if (keyBytes != Type::varies && type.element->size != Type::varies)
        return void(take(count * (keyBytes + type.element->size)));
      if (count > left()) malformed("its data ends too soon");
      for (std::size_t index = 0; index < count; ++index) {
        if (type.key) skip(*type.key, depth + 1);
        skip(*type.element, depth + 1);
      }
      return;
    }
    default:
      counted();
  }
}

std::string_view typesOf(Bytes value) {
  if (!isPacked(value) || value.size() < headerBytes) malformed("it has no header");
  const auto size = loadLittle<std::uint32_t>(value.data() + magic.size());
  if (size > value.size() - headerBytes) malformed("it is cut off");
  return asText(value.subspan(headerBytes + size));
}

Cursor Reader::open(Bytes value) {
  const std::string_view text = typesOf(value);
  if (!types_ || types_->text() != text) types_ = std::make_shared<Types>(text);
  return {value.first(value.size() - text.size()).subspan(headerBytes), *types_};
}

}  // namespace replay::packed
