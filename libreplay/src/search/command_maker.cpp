#include "search/command_maker.h"

#include <array>
#include <charconv>

#include "replay/error.h"

namespace replay {
namespace {

constexpr int deepest = 3;

std::size_t leavesOf(const Json& json) {
  std::size_t leaves = json.size() == 0 ? 1 : 0;
  for (const Json& child : json) leaves += leavesOf(child);
  return leaves;
}

}  // namespace

CommandMaker::CommandMaker(Schema schema, Dice& dice)
    : schema_(std::move(schema)),
      types_(TypeTable::of(schema_)),
      dice_(dice),
      small_(std::uint64_t{4} << dice.below(3)),
      favoursSmall_(dice.oneIn(2)),
      parser_(schema_) {
  if (types_ == nullptr || types_->kindUnion() == nullptr) return;
  const auto& all = types_->unionOf(*types_->kindUnion());
  const bool takesAll = dice_.oneIn(4);
  for (const FieldType* kind : all) {
    if (takesAll || dice_.oneIn(2)) kinds_.push_back(kind);
  }
  if (kinds_.empty()) kinds_ = all;
}

void CommandMaker::keep(Sample& sample, std::string_view value) {
  constexpr std::size_t most = 64;
  if (std::ranges::find(sample, value) != sample.end()) return;
  if (sample.size() < most) {
    sample.emplace_back(value);
  } else {
    sample[dice_.below(most)] = value;
  }
}

void CommandMaker::learn(const Json& json, std::string_view name) {
  constexpr std::size_t longest = 200;
  constexpr std::size_t fromEachList = 16;
  if ((json.is(Json::Type::Number) || json.is(Json::Type::String)) && json.raw().size() < longest) {
    keep(byName_[{std::string(name), json.type()}], json.raw());
    keep(byName_[{"", json.type()}], json.raw());
  }
  for (const Json& child : json) {
    if (json.is(Json::Type::Object)) {
      learn(child, child.key());
    } else if (dice_.below(json.size()) < fromEachList) {
      learn(child, name);
    }
  }
}

void CommandMaker::learnCommand(Bytes payload) {
  keep(examples_, asText(payload));
  learnState(schema_, payload);
}

void CommandMaker::learnState(const Schema& schema, Bytes view) {
  if (schema.encoding() != Schema::Encoding::Raw) learn(document_.parse(schema.toJson(view)), "");
}

const std::string* CommandMaker::recall(std::string_view name, Json::Type type) {
  // A field that the game has not shown is likely to refer to one of its objects.
  const std::string_view related = type == Json::Type::Number && !dice_.oneIn(4) ? "id" : "";
  for (const std::string_view key : {dice_.oneIn(4) ? related : name, related}) {
    const auto found = byName_.find({std::string(key), type});
    if (found != byName_.end()) return &dice_.pick(found->second);
  }
  return nullptr;
}

std::optional<Buffer> CommandMaker::invent() {
  if (!examples_.empty() && (schema_.encoding() == Schema::Encoding::Json || dice_.oneIn(3))) {
    return mutate(toBuffer(asBytes(dice_.pick(examples_))));
  }
  if (schema_.encoding() == Schema::Encoding::Raw) return someBytes();
  if (types_ == nullptr) return std::nullopt;
  out_.clear();
  writeStruct(types_->root(), 0);
  return payloadFromText();
}

Buffer CommandMaker::mutate(Bytes payload) {
  Buffer original = toBuffer(payload);
  if (schema_.encoding() == Schema::Encoding::Raw) {
    if (original.empty()) return original;
    const std::size_t place = dice_.below(original.size());
    original[place] ^= 1U << dice_.below(8);
    return original;
  }
  const Json& json = document_.parse(schema_.toJson(payload));
  out_.clear();
  writeMutated(json, "", leavesOf(json));
  return payloadFromText().value_or(std::move(original));
}

/// Returns nothing if a learnt value does not fit where it was put.
std::optional<Buffer> CommandMaker::payloadFromText() try {
  return toBuffer(parser_.parse(document_.parse(out_.text())));
} catch (const Error&) {
  return std::nullopt;
}

void CommandMaker::writeMutated(const Json& json, std::string_view name, std::size_t leaves) {
  if (json.is(Json::Type::Object)) {
    out_.beginObject();
    for (const Json& member : json) {
      out_.key(member.key());
      writeMutated(member, member.key(), leaves);
    }
    out_.endObject();
  } else if (json.is(Json::Type::Array)) {
    out_.beginArray();
    for (const Json& element : json) {
      const int copies = dice_.oneIn(8) ? static_cast<int>(dice_.below(3)) : 1;
      for (int copy = 0; copy < copies; ++copy) writeMutated(element, name, leaves);
    }
    out_.endArray();
  } else if (!dice_.oneIn(leaves) || json.is(Json::Type::Null) ||
             (name == "type" && types_ == nullptr)) {
    // Another kind with this one's fields would be malformed, which no input device produces.
    out_.raw(json.raw());
  } else if (json.is(Json::Type::Bool)) {
    out_.value(!json.asBool());
  } else if (json.is(Json::Type::String)) {
    writeText(name);
  } else if (json.raw().find_first_of(".eE") != std::string_view::npos) {
    writeReal(name);
  } else {
    writeInteger(name, 32, true);
  }
}

void CommandMaker::writeStruct(const StructType& type, int depth) {
  const auto& members = &type == types_->kindUnion() ? kinds_ : types_->unionOf(type);
  const FieldType* chosen = members.empty() ? nullptr : dice_.pick(members);
  out_.beginObject();
  for (const FieldType& field : type.fields) {
    if (field.inUnion() && &field != chosen) continue;
    out_.key(field.name);
    writeField(field, field.type, depth);
  }
  out_.endObject();
}

void CommandMaker::writeField(const FieldType& field, ValueType type, int depth) {
  const bool nests = type.isList() || type.kind == TypeKind::Struct;
  if ((nests && depth >= deepest) || type.is(TypeKind::Void) || type.is(TypeKind::AnyPointer)) {
    out_.null();
  } else if (type.isList()) {
    out_.beginArray();
    const bool isLong = depth == 0 && dice_.oneIn(16);
    for (std::uint64_t left = dice_.below(isLong ? 40 : 4); left > 0; --left) {
      writeField(field, type.element(),
                 type.element().kind == TypeKind::Struct ? depth : depth + 1);
    }
    out_.endArray();
  } else if (type.kind == TypeKind::Struct || type.kind == TypeKind::Group) {
    writeStruct(types_->structs()[type.index], nests ? depth + 1 : depth);
  } else if (type.kind == TypeKind::Bool) {
    out_.value(dice_.oneIn(2));
  } else if (type.kind <= TypeKind::UInt64) {
    writeInteger(field.name, type.bits(), type.kind <= TypeKind::Int64);
  } else if (type.kind <= TypeKind::Float64) {
    writeReal(field.name);
  } else if (type.kind == TypeKind::Enum) {
    out_.value(dice_.below(std::max<std::size_t>(types_->enums()[type.index].names.size(), 1)));
  } else if (type.kind == TypeKind::Text) {
    writeText(field.name);
  } else {
    out_.base64(someBytes());
  }
}

void CommandMaker::writeInteger(std::string_view name, unsigned bits, bool isSigned) {
  std::uint64_t value = 0;
  const std::uint64_t style = favoursSmall_ && !dice_.oneIn(4) ? 8 : dice_.below(16);
  const std::string* known = style < 7 ? recall(name, Json::Type::Number) : nullptr;
  if (known != nullptr) {
    std::int64_t number = 0;
    std::from_chars(known->data(), known->data() + known->size(), number);
    value = static_cast<std::uint64_t>(number) + (style == 0 ? dice_.below(5) - 2 : 0);
  } else if (style < 12) {
    value = isSigned && dice_.oneIn(4) ? ~dice_.below(small_) : dice_.below(small_ + 1);
  } else if (style < 14) {
    value = dice_.below(256);
  } else if (style < 15) {
    const std::uint64_t edge = dice_.oneIn(2) ? 0 : std::uint64_t{1} << (bits - 1);
    value = edge - dice_.below(2);
  } else {
    value = dice_.next();
    value >>= dice_.below(64);
  }
  const unsigned unused = 64 - bits;
  if (isSigned) {
    out_.value(static_cast<std::int64_t>(value << unused) >> unused);
  } else {
    out_.value(value << unused >> unused);
  }
}

void CommandMaker::writeReal(std::string_view name) {
  constexpr std::array edges = {0.0, -0.0, 1.0, -1.0, 1e-30, 1e30, -1e30};
  if (const std::string* known = dice_.oneIn(3) ? recall(name, Json::Type::Number) : nullptr) {
    out_.raw(*known);
  } else {
    out_.real(dice_.oneIn(4) ? dice_.pick(edges)
                             : static_cast<double>(dice_.below(2001)) / 10 - 100);
  }
}

void CommandMaker::writeText(std::string_view name) {
  constexpr std::array<std::string_view, 5> plain = {"", "a", "b", "0", "\xc3\xa9 \"\\%s"};
  if (const std::string* known = dice_.oneIn(4) ? nullptr : recall(name, Json::Type::String)) {
    out_.raw(*known);
  } else if (dice_.oneIn(16)) {
    out_.value(std::string(300, 'x'));
  } else {
    out_.value(dice_.pick(plain));
  }
}

Buffer CommandMaker::someBytes() {
  Buffer bytes(1 + dice_.below(8));
  for (std::uint8_t& byte : bytes) byte = dice_.below(dice_.oneIn(2) ? 8 : 256);
  return bytes;
}

}  // namespace replay
