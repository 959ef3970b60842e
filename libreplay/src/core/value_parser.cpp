#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/four_letters.h"
#include "core/parse_real.h"
#include "core/text.h"
#include "core/typed_values.h"
#include "core/value_json.h"
#include "replay/error.h"

namespace replay {
namespace {

/// A search through fewer names is quicker than an index.
constexpr std::size_t fewestIndexed = 32;

}  // namespace

std::optional<std::size_t> ValueParser::positionIn(const auto& list, std::string_view wanted,
                                                   auto name) {
  if (list.size() >= fewestIndexed)
    return indexes_.try_emplace(&list, list, name).first->second.find(wanted);
  const auto found = std::ranges::find(list, wanted, name);
  if (found == list.end()) return std::nullopt;
  return static_cast<std::size_t>(found - list.begin());
}

std::uint64_t ValueParser::parseEnum(const Json& json, const EnumType& type) {
  if (json.is(Json::Type::Number)) return json.asInteger<std::uint16_t>();
  const std::string_view name = json.asString();
  if (const auto found = positionIn(type.names, name, std::identity())) return *found;
  const std::vector<std::string_view> names(type.names.begin(), type.names.end());
  json.fail(fmt::format("unknown value \"{}\"; {}", name, suggestName(name, names)));
}

const FieldType& ValueParser::fieldFor(const Json& member, const StructType& type) {
  if (const auto found = positionIn(type.fields, member.key(), &FieldType::name))
    return type.fields[*found];
  member.fail("unknown field; " + suggestName(member.key(), fieldNamesOf(type)));
}

Bytes ValueParser::parse(const Json& json) {
  if (schema_.encoding() == Schema::Encoding::Json) return asBytes(json.raw());
  if (schema_.encoding() == Schema::Encoding::Raw) return raw_ = json.asBase64();
  const StructType& root = types().root();
  out_.reset(limits::blockBytes);
  parseStruct(json, root, out_.initStruct(0, root.dataWords, root.pointers), 0);
  return out_.bytes();
}

void ValueParser::parseStruct(const Json& json, const StructType& type, std::size_t start,
                              int depth) {
  const FieldType* chosen = nullptr;
  std::set<const FieldType*> given;
  for (const Json& member : json.asObject()) {
    const FieldType& field = fieldFor(member, type);
    const bool isFirst = json.size() < fewestIndexed ? json.find(member.key()) == &member
                                                     : given.insert(&field).second;
    if (!isFirst) member.fail("given twice; keep one");
    if (field.inUnion()) {
      if (chosen != nullptr) {
        member.fail(fmt::format("cannot be given together with \"{}\"; keep one", chosen->name));
      }
      chosen = &field;
      out_.setValue(start, type.discriminantOffset, 16, field.discriminant);
    }
    parseField(member, field, type, start, depth);
  }
  if (chosen == nullptr && &type == types().kindUnion()) {
    json.fail(
        fmt::format("it has no kind; add one, such as \"{}\"", types().unionOf(type)[0]->name));
  }
}

void ValueParser::parseField(const Json& json, const FieldType& field, const StructType& holder,
                             std::size_t start, int depth) {
  if (field.type.is(TypeKind::Group)) {
    parseStruct(json, types().structs()[field.type.index], start, depth);
  } else if (field.type.isPointer()) {
    parsePointer(json, field.type, start + holder.dataWords + field.offset, depth + 1);
  } else {
    const bool maySpell = json.is(Json::Type::String) && isFourLetterId(types(), field);
    const auto id = maySpell ? idOfLetters(json.asString()) : std::nullopt;
    out_.setValue(start, field.offset, field.type.bits(),
                  (id ? *id : parseScalar(json, field.type)) ^ field.defaultBits);
  }
}

void ValueParser::parsePointer(const Json& json, ValueType type, std::size_t pointer, int depth) {
  if (json.is(Json::Type::Null)) return;
  if (depth > limits::nesting) json.fail("nested more than 64 deep; flatten it");
  if (type.isList()) {
    parseList(json.asArray(), type.element(), pointer, depth);
  } else if (type.kind == TypeKind::Struct) {
    const StructType& target = types().structs()[type.index];
    parseStruct(json, target, out_.initStruct(pointer, target.dataWords, target.pointers), depth);
  } else if (type.kind == TypeKind::Text) {
    out_.setText(pointer, json.asExactText());
  } else if (const Buffer bytes = json.asBase64(); type.kind == TypeKind::Data) {
    out_.setList(pointer, wire::ElementSize::Byte, bytes.data(), bytes.size());
  } else {
    try {
      wire::Reader reader(bytes);
      out_.copyAny(pointer, reader, reader.root(), depth);
    } catch (const Error& error) {
      json.fail(error.what());
    }
  }
}

void ValueParser::parseList(const Json& json, ValueType element, std::size_t pointer, int depth) {
  const wire::ElementSize size = wire::elementSizeOf(element);
  if (size == wire::ElementSize::Struct) {
    const StructType& type = types().structs()[element.index];
    std::size_t start = out_.initStructList(pointer, json.size(), type.dataWords, type.pointers);
    for (const Json& item : json) {
      parseStruct(item, type, start, depth);
      start += type.words();
    }
    return;
  }
  const std::size_t start = out_.initList(pointer, size, json.size());
  std::size_t index = 0;
  for (const Json& item : json) {
    if (size == wire::ElementSize::Pointer) {
      parsePointer(item, element, start + index, depth + 1);
    } else {
      out_.setValue(start, index, element.bits(), parseScalar(item, element));
    }
    ++index;
  }
}

std::uint64_t ValueParser::parseScalar(const Json& json, ValueType type) {
  switch (type.kind) {
    case TypeKind::Void:
      if (!json.is(Json::Type::Null) && (!json.is(Json::Type::Object) || json.size() != 0)) {
        json.failExpecting("null");
      }
      return 0;
    case TypeKind::Bool:
      return json.asBool() ? 1 : 0;
    case TypeKind::Float32:
      return parseReal<float, std::uint32_t>(json);
    case TypeKind::Float64:
      return parseReal<double, std::uint64_t>(json);
    case TypeKind::Enum:
      return parseEnum(json, types().enums()[type.index]);
    default:
      const std::uint64_t most = ~std::uint64_t{0} >> (64 - type.bits());
      if (type.kind >= TypeKind::UInt8) return json.asUnsigned(most);
      const auto half = static_cast<std::int64_t>(most / 2);
      return static_cast<std::uint64_t>(json.asSigned(-half - 1, half));
  }
}

}  // namespace replay
