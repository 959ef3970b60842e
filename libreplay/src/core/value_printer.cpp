#include <fmt/format.h>

#include <cmath>

#include "core/four_letters.h"
#include "core/json_number.h"
#include "core/packed.h"
#include "core/typed_values.h"
#include "core/value_json.h"

namespace replay {
namespace {

void printNumber(JsonWriter& out, std::integral auto number) { out.value(number); }

template <std::floating_point Real>
void printNumber(JsonWriter& out, Real number) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  const auto bits = std::bit_cast<Bits>(number);
  if (std::isfinite(number)) {
    out.real(number);
  } else if (std::isinf(number)) {
    out.value(number > 0 ? "Infinity" : "-Infinity");
  } else if (bits == std::bit_cast<Bits>(std::numeric_limits<Real>::quiet_NaN())) {
    out.value("NaN");
  } else {
    out.value(fmt::format("NaN:{:x}", bits));
  }
}

class ValuePrinter {
 public:
  ValuePrinter(JsonWriter& out, const TypeTable& types, JsonStyle style, std::size_t valueSize)
      : out_(out),
        types_(types),
        style_(style),
        longestOutput_(out.text().size() + limits::expansionOf(valueSize)) {}

  void printStruct(wire::Reader& reader, wire::Struct value, const StructType& type, int depth) {
    if (out_.text().size() > longestOutput_) wire::tooLarge();
    const std::uint64_t active = activeMemberOf(value, type, types_);
    out_.beginObject();
    for (const FieldType& field : type.fields) {
      if (!field.inUnion() || field.discriminant == active) printField(reader, value, field, depth);
    }
    out_.endObject();
  }

  void printPart(wire::Reader& reader, const MessagePart& part) {
    if (part.fields)
      return printStruct(reader, *part.fields, types_.structs()[part.type.index], part.depth);
    if (!part.type.isPointer()) return printScalar(part.bits, part.type);
    const bool hasDefault = part.field != nullptr && !part.field->defaultMessage.empty();
    if (wire::isNull(part.pointer) && hasDefault && fillsNulls())
      return printDefault(*part.field, part.depth);
    printPointer(reader, part.pointer, part.type, part.depth);
  }

 private:
  [[nodiscard]] bool fillsNulls() const { return style_ >= JsonStyle::Filled; }

  void printField(wire::Reader& reader, wire::Struct holder, const FieldType& field, int depth) {
    if (field.type.is(TypeKind::Group)) {
      out_.key(field.name);
      printStruct(reader, holder, types_.structs()[field.type.index], depth);
      return;
    }
    if (!field.type.isPointer()) {
      const std::uint64_t stored = holder.value(field.offset, field.type.bits());
      if (stored == 0 && style_ == JsonStyle::Brief && !field.inUnion()) return;
      out_.key(field.name);
      const std::uint64_t bits = stored ^ field.defaultBits;
      const bool spells = style_ == JsonStyle::Readable && isFourLetterId(types_, field);
      const std::optional<std::string> letters = spells ? lettersOf(bits) : std::nullopt;
      letters ? void(out_.value(*letters)) : printScalar(bits, field.type);
      return;
    }
    const wire::Pointer pointer = holder.pointer(field.offset);
    const bool null = wire::isNull(pointer);
    if (null && !fillsNulls() && !field.inUnion()) return;
    out_.key(field.name);
    if (null && fillsNulls() && !field.defaultMessage.empty()) {
      printDefault(field, depth + 1);
    } else {
      printPointer(reader, pointer, field.type, depth + 1);
    }
  }

  // Filling in the defaults of a recursive type would never end, so its second occurrence is
  // printed as null.
  template <typename Print>
  void fillOnce(const void* what, Print print) {
    if (std::ranges::find(filling_, what) != filling_.end()) {
      out_.null();
      return;
    }
    filling_.push_back(what);
    print();
    filling_.pop_back();
  }

  void printDefault(const FieldType& field, int depth) {
    fillOnce(&field, [&] {
      wire::Reader reader(field.defaultMessage);
      printPointer(reader, reader.root(), field.type, depth);
    });
  }

  void printPointer(wire::Reader& reader, wire::Pointer pointer, ValueType type, int depth) {
    const bool null = wire::isNull(pointer);
    if (null && (!fillsNulls() || type.is(TypeKind::AnyPointer) || depth > limits::nesting)) {
      out_.null();
      return;
    }
    wire::checkDepth(depth);
    if (type.isList()) {
      printList(reader, pointer, type.element(), depth);
    } else if (type.kind == TypeKind::Struct) {
      const StructType& target = types_.structs()[type.index];
      const auto print = [&] { printStruct(reader, reader.readStruct(pointer), target, depth); };
      null ? fillOnce(&target, print) : print();
    } else if (type.kind == TypeKind::Text) {
      out_.exactText(reader.readText(pointer));
    } else if (type.kind == TypeKind::AnyPointer) {
      wire::Builder copy;
      copy.reset(limits::blockBytes);
      copy.copyAny(0, reader, pointer, depth);
      out_.base64(copy.bytes());
    } else if (style_ == JsonStyle::Comparable) {
      printList(reader, pointer, {TypeKind::UInt8}, depth);
    } else {
      out_.base64(reader.readData(pointer));
    }
  }

  void printList(wire::Reader& reader, wire::Pointer pointer, ValueType element, int depth) {
    const wire::ElementSize size = wire::elementSizeOf(element);
    const wire::List list = wire::readListOf(reader, pointer, size);
    out_.beginArray();
    for (std::size_t i = 0; i < list.count; ++i) {
      if (size == wire::ElementSize::Struct) {
        std::uint64_t word = 0;
        printStruct(reader, wire::elementAsStruct(list, i, word), types_.structs()[element.index],
                    depth);
      } else if (size == wire::ElementSize::Pointer) {
        printPointer(reader, list.pointerAt(i), element, depth + 1);
      } else {
        printScalar(wire::loadBits(list.first.start, i, element.bits()), element);
      }
      if (out_.text().size() > longestOutput_) wire::tooLarge();
    }
    out_.endArray();
  }

  void printScalar(std::uint64_t bits, ValueType type) {
    if (type.kind == TypeKind::Void) {
      out_.null();
    } else if (type.kind == TypeKind::Bool) {
      out_.value(bits != 0);
    } else if (type.kind == TypeKind::Enum && bits < types_.enums()[type.index].names.size()) {
      out_.value(types_.enums()[type.index].names[bits]);
    } else {
      visitNumber(bits, type, [&](auto number) { printNumber(out_, number); });
    }
  }

  JsonWriter& out_;
  const TypeTable& types_;
  JsonStyle style_;
  std::size_t longestOutput_;
  std::vector<const void*> filling_;
};

}  // namespace

void writeValue(JsonWriter& out, const Schema& schema, Bytes value, JsonStyle style) {
  if (const TypeTable* types = TypeTable::of(schema)) {
    wire::Reader reader(value);
    ValuePrinter(out, *types, style, value.size())
        .printStruct(reader, reader.readStruct(reader.root()), types->root(), 0);
  } else if (schema.isJson() && packed::isPacked(value)) {
    JsonWriter scratch;
    out.raw(packed::textOf(value, scratch));
  } else if (schema.isJson()) {
    JsonDocument().writeCompact(asText(value), out);
  } else {
    out.base64(value);
  }
}

void writePart(JsonWriter& out, const TypeTable& types, wire::Reader& message,
               std::size_t messageBytes, const MessagePart& part) {
  ValuePrinter(out, types, JsonStyle::Comparable, messageBytes).printPart(message, part);
}

void writeExactPart(JsonWriter& out, const TypeTable& types, wire::Reader& message,
                    std::size_t messageBytes, const MessagePart& part) {
  ValuePrinter(out, types, JsonStyle::Exact, messageBytes).printPart(message, part);
}

void writeJson(JsonWriter& out, const Json& json) {
  if (json.is(Json::Type::Object)) {
    out.beginObject();
    for (const Json& member : json) writeJson(out.key(member.key()), member);
    out.endObject();
  } else if (json.is(Json::Type::Array)) {
    out.beginArray();
    for (const Json& element : json) writeJson(out, element);
    out.endArray();
  } else if (json.is(Json::Type::String)) {
    out.value(json.asString());
  } else {
    out.raw(nonFiniteName(json.raw()).value_or(json.raw()));
  }
}

}  // namespace replay
