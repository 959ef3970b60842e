#include "migrate/value_migrator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/exact_number.h"
#include "core/text.h"
#include "core/typed_values.h"
#include "replay/error.h"

namespace replay {
namespace {

bool isInteger(TypeKind kind) { return kind >= TypeKind::Int8 && kind <= TypeKind::UInt64; }
bool isNumber(TypeKind kind) { return kind >= TypeKind::Bool && kind <= TypeKind::Float64; }
bool isRecord(TypeKind kind) { return kind == TypeKind::Struct || kind == TypeKind::Group; }

std::string below(const std::string& path, std::string_view name) {
  return fmt::format("{}{}{}", path, path.empty() ? "" : ".", name);
}

std::string quoted(std::string_view text) { return JsonWriter().value(text).text(); }

ExactNumber numberOf(const Json& json, TypeKind kind) {
  if (kind == TypeKind::Bool) return ExactNumber::of(json.asBool() ? 1 : 0);
  if (kind == TypeKind::UInt64) return ExactNumber::of(json.asInteger<std::uint64_t>());
  if (isInteger(kind)) return ExactNumber::of(json.asInteger<std::int64_t>());
  const std::string_view text = json.numberText();
  const auto read = [&](auto number) {
    std::from_chars(text.data(), text.data() + text.size(), number);
    return ExactNumber::of(number);
  };
  return kind == TypeKind::Float32 ? read(0.0F) : read(0.0);
}

/// Returns the number as JSON, or nothing if `type` cannot hold it exactly.
std::optional<std::string> spelled(ExactNumber number, ValueType type) {
  JsonWriter out;
  const double rounded = number.rounded;
  if (type.kind == TypeKind::Float32 || type.kind == TypeKind::Float64) {
    if (std::isnan(rounded)) return R"("NaN")";
    if (std::isinf(rounded)) return rounded > 0 ? R"("Infinity")" : R"("-Infinity")";
    const auto exactly = [&](auto real) {
      return ExactNumber::of(real) == number ? std::optional(out.real(real).text()) : std::nullopt;
    };
    return type.kind == TypeKind::Float32 ? exactly(static_cast<float>(rounded)) : exactly(rounded);
  }
  const bool isSigned = type.kind >= TypeKind::Int8 && type.kind <= TypeKind::Int64;
  const double end = std::ldexp(1.0, static_cast<int>(type.bits()) - (isSigned ? 1 : 0));
  if (rounded != std::floor(rounded) || number >= ExactNumber::of(end) ||
      rounded < (isSigned ? -end : 0)) {
    return std::nullopt;
  }
  if (type.kind == TypeKind::Bool) return out.value(rounded != 0).text();
  return (isSigned ? out.value(number.to<std::int64_t>()) : out.value(number.to<std::uint64_t>()))
      .text();
}

ExactNumber defaultOf(const FieldType& field) {
  return visitNumber(field.defaultBits, field.type,
                     [](auto each) { return ExactNumber::of(each); });
}

bool hasPointerDefaults(const TypeTable* types) {
  return types != nullptr && std::ranges::any_of(types->structs(), [](const StructType& type) {
           return std::ranges::any_of(
               type.fields, [](const FieldType& field) { return !field.defaultMessage.empty(); });
         });
}

Message adviceOnRenaming() {
  return "if it was renamed, say so in " + Message(Remedy::Mapping) + "; ";
}

/// Suggests the name that has taken the place of one that is gone.
Message adviceOn(const FieldType& gone, const StructType& was, const StructType& now,
                 const std::string& path) {
  for (const FieldType& field : now.fields) {
    if (was.find(field.name) == nullptr && field.discriminant == gone.discriminant &&
        field.offset == gone.offset && field.type.kind == gone.type.kind) {
      return fmt::format(R"(if it is now {0}, put "{1}": "{0}" in )", field.name, path) +
             Remedy::Mapping + "; ";
    }
  }
  return adviceOnRenaming();
}

/// Adds `target` to the fields of a struct that have a value. Throws Error if it has one already.
void claim(const FieldType& target, std::vector<const FieldType*>& filled,
           const std::string& path) {
  if (std::ranges::find(filled, &target) != filled.end()) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("two fields would become {}; rename or drop the other in the mapping too",
                    below(path, target.name)));
  }
  filled.push_back(&target);
}

}  // namespace

ValueMigrator::ValueMigrator(Schema from, Schema to, Renames renames, bool allowsLoss)
    : from_(std::move(from)),
      to_(std::move(to)),
      was_(TypeTable::of(from_)),
      now_(TypeTable::of(to_)),
      renames_(std::move(renames)),
      allowsLoss_(allowsLoss),
      changesNothing_(from_ == to_),
      parser_(to_) {
  if (from_.encoding() != to_.encoding()) {
    throw Error(ErrorCode::Incompatible,
                fmt::format("they were {} and are now {}, so no names match; convert the replay to "
                            "the text form and rewrite that",
                            from_.name(), to_.name()));
  }
  if (from_.encoding() == Schema::Encoding::Raw && !renames_.empty()) {
    throw Error(ErrorCode::BadInput,
                "raw bytes have no names, so the mapping cannot be applied; leave that part out");
  }
  for (const auto& [path, name] : renames_) {
    if (was_ == nullptr || resolve(path, name)) {
      changesNothing_ = false;
    } else {
      unmatched_.push_back(path);
    }
  }
  // A null pointer stands for its default, which may have changed.
  if (hasPointerDefaults(was_) || hasPointerDefaults(now_)) style_ = JsonStyle::Filled;
}

bool ValueMigrator::resolve(std::string_view path, const std::optional<std::string>& name) {
  for (ValueType type{TypeKind::Struct}; true;) {
    const std::string part(path.substr(0, path.find('.')));
    const bool isLast = part.size() == path.size();
    if (type.kind == TypeKind::Enum) {
      const EnumType& values = was_->enums()[type.index];
      if (!isLast || std::ranges::find(values.names, part) == values.names.end()) return false;
      byMember_[{&values, part}] = name;
      return true;
    }
    const StructType* holder = isRecord(type.kind) ? &was_->structs()[type.index] : nullptr;
    const FieldType* field = holder != nullptr ? holder->find(part) : nullptr;
    if (field == nullptr) return false;
    if (isLast) {
      byMember_[{holder, part}] = name;
      return true;
    }
    type = field->type;
    path.remove_prefix(part.size() + 1);
  }
}

const std::string* ValueMigrator::newNameOf(const void* type, const std::string& name) const {
  const auto found = byMember_.find({type, name});
  if (found == byMember_.end()) return &name;
  return found->second ? &*found->second : nullptr;
}

void ValueMigrator::lose(const std::string& what, bool wasAsked, const Message& advice) {
  if (!wasAsked && !allowsLoss_) {
    throw Error(ErrorCode::Incompatible,
                what + "; " + advice + "to go on without it, " + Remedy::AllowLoss);
  }
  ++losses_[what];
}

std::optional<Bytes> ValueMigrator::operator()(Bytes value) {
  if (changesNothing_) return value;
  if (was_ != nullptr) {
    JsonWriter out;
    writeValue(out, from_, value, style_);
    const Converted text = convertStruct(old_.parse(out.text()), was_->root(), now_->root(), "");
    return text ? std::optional(parser_.parse(new_.parse(*text))) : std::nullopt;
  }
  const Json& json = old_.parse(asText(value));
  const Json* type = json.find("type");
  const std::string kind(type != nullptr && type->is(Json::Type::String) ? type->asString() : "");
  if (const auto rule = renames_.find(kind); rule != renames_.end() && !rule->second) {
    lose(kind + " is dropped", true);
    return std::nullopt;
  }
  const Converted text = convertJson(json, kind);
  if (!text) return value;
  return asBytes(text_ = *text);
}

/// Returns nothing if no rename applies, so that JSON keeps its exact text where it can.
ValueMigrator::Converted ValueMigrator::convertJson(const Json& json, const std::string& path) {
  const bool isObject = json.is(Json::Type::Object);
  bool changed = false;
  std::vector<std::string> parts;
  for (const Json& child : json) {
    const std::string inner = isObject ? below(path, child.key()) : path;
    const auto rule = isObject ? renames_.find(inner) : renames_.end();
    Converted value = convertJson(child, inner);
    if (child.key() == "type" && child.is(Json::Type::String) && child.asString() == path) {
      const auto kind = renames_.find(path);
      if (kind != renames_.end() && kind->second) value = quoted(*kind->second);
    }
    changed = changed || value || rule != renames_.end();
    if (rule != renames_.end() && !rule->second) {
      lose(inner + " is dropped", true);
      continue;
    }
    const std::string key =
        rule != renames_.end() ? rule->second.value_or("") : std::string(child.key());
    if (key != child.key() && json.find(key) != nullptr && !renames_.contains(below(path, key))) {
      throw Error(ErrorCode::BadInput, fmt::format("{} cannot become {}, which is there already; "
                                                   "map that too",
                                                   inner, key));
    }
    parts.push_back((isObject ? quoted(key) + ":" : "") + value.value_or(std::string(child.raw())));
  }
  if (!changed) return std::nullopt;
  return fmt::format("{}{}{}", isObject ? '{' : '[', fmt::join(parts, ","), isObject ? '}' : ']');
}

ValueMigrator::Converted ValueMigrator::convertStruct(const Json& json, const StructType& was,
                                                      const StructType& now,
                                                      const std::string& path) {
  JsonWriter out;
  std::vector<const FieldType*> filled;
  out.beginObject();
  for (const Json& member : json) {
    const FieldType& field = *was.find(member.key());
    const std::string inner = below(path, field.name);
    const std::string* name = newNameOf(&was, field.name);
    const FieldType* target = name != nullptr ? now.find(*name) : nullptr;
    if (target != nullptr) {
      claim(*target, filled, path);
      const Converted value = convert(member, field.type, target->type, inner);
      if (!value) return std::nullopt;
      out.key(target->name).raw(*value);
    } else if (name != nullptr && *name != field.name) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("{} is mapped to {}, which the model lacks; {}", inner, *name,
                              suggestName(*name, fieldNamesOf(now))));
    } else if (field.inUnion() || !isDefault(member, field)) {
      lose(inner + " was removed", name == nullptr, adviceOn(field, was, now, inner));
      if (field.inUnion()) return std::nullopt;
    }
  }
  return out.endObject().text();
}

ValueMigrator::Converted ValueMigrator::convert(const Json& json, ValueType was, ValueType now,
                                                const std::string& path) {
  if (json.is(Json::Type::Null) && now.is(TypeKind::Group)) return "{}";
  if (json.is(Json::Type::Null) && (now.isPointer() || now.is(TypeKind::Void))) return "null";
  if (was.isList() && now.isList()) {
    JsonWriter out;
    out.beginArray();
    for (const Json& element : json) {
      const Converted value = convertElement(element, was.element(), now.element(), path);
      if (value) out.raw(*value);
    }
    return out.endArray().text();
  }
  if (was.isList() || now.isList() || json.is(Json::Type::Null)) return loseToType(path);
  return convertSingle(json, was, now, path);
}

ValueMigrator::Converted ValueMigrator::convertElement(const Json& json, ValueType was,
                                                       ValueType now, const std::string& path) {
  const FieldType* field = fieldForOldElements(was, now, *now_);
  if (field == nullptr) return convert(json, was, now, path);
  const Converted value = convert(json, was, field->type, path);
  return value ? Converted(fmt::format("{{{}:{}}}", quoted(field->name), *value)) : std::nullopt;
}

ValueMigrator::Converted ValueMigrator::convertSingle(const Json& json, ValueType was,
                                                      ValueType now, const std::string& path) {
  if (isRecord(was.kind) && (isRecord(now.kind) || now.kind == TypeKind::Void)) {
    const StructType none;
    return convertStruct(json, was_->structs()[was.index],
                         isRecord(now.kind) ? now_->structs()[now.index] : none, path);
  }
  if (was.kind == TypeKind::Enum) return convertEnum(json, was_->enums()[was.index], now, path);
  if (was.kind == now.kind) return std::string(json.raw());
  if (was.kind == TypeKind::Text && now.kind == TypeKind::Enum && json.is(Json::Type::String)) {
    return convertEnum(json, {}, now, path);
  }
  if (!isNumber(was.kind) || !isNumber(now.kind)) return loseToType(path);
  Converted number = spelled(numberOf(json, was.kind), now);
  if (!number) lose(path + " has a value that its new type cannot hold", false);
  return number;
}

ValueMigrator::Converted ValueMigrator::loseToType(const std::string& path) {
  lose(path + " has a type that its values cannot be carried to", false);
  return std::nullopt;
}

ValueMigrator::Converted ValueMigrator::convertEnum(const Json& json, const EnumType& was,
                                                    ValueType now, const std::string& path) {
  const std::string old(json.numberText());
  const std::string* name = newNameOf(&was, old);
  if (name != nullptr && now.kind == TypeKind::Text) return quoted(*name);
  if (name != nullptr && now.kind == TypeKind::Enum) {
    const std::vector<std::string>& names = now_->enums()[now.index].names;
    if (std::ranges::find(names, *name) != names.end()) return quoted(*name);
  }
  lose(below(path, old) + " was removed", name == nullptr, adviceOnRenaming());
  return std::nullopt;
}

bool ValueMigrator::isDefault(const Json& json, const FieldType& field) const {
  if (json.is(Json::Type::Null) || json.raw() == "[]" || json.raw() == R"("")") return true;
  if (field.type.isList()) return false;
  if (isNumber(field.type.kind)) return numberOf(json, field.type.kind) == defaultOf(field);
  if (field.type.kind == TypeKind::Enum) {
    const std::vector<std::string>& names = was_->enums()[field.type.index].names;
    return field.defaultBits < names.size() && json.numberText() == names[field.defaultBits];
  }
  if (!isRecord(field.type.kind)) return false;
  for (const Json& member : json) {
    const FieldType& inner = *was_->structs()[field.type.index].find(member.key());
    if ((inner.inUnion() && inner.discriminant != 0) || !isDefault(member, inner)) return false;
  }
  return true;
}

}  // namespace replay
