#pragma once

// What the walkers of a typed value share.

#include <optional>

#include "core/json_writer.h"
#include "core/wire.h"

namespace replay {

/// Calls `visit` with the number that the low bits stand for: a float, a double, an int64_t if
/// `type` is signed, and otherwise a uint64_t.
auto visitNumber(std::uint64_t bits, ValueType type, auto visit) {
  if (type.kind == TypeKind::Float32)
    return visit(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (type.kind == TypeKind::Float64) return visit(std::bit_cast<double>(bits));
  if (type.kind < TypeKind::Int8 || type.kind > TypeKind::Int64) return visit(bits);
  const unsigned unused = 64 - type.bits();
  return visit(static_cast<std::int64_t>(bits << unused) >> unused);
}

inline bool isListOrData(ValueType type) { return type.isList() || type.kind == TypeKind::Data; }
inline ValueType elementOf(ValueType listOrData) {
  return listOrData.isList() ? listOrData.element() : ValueType{TypeKind::UInt8};
}

/// One value in a message.
struct MessagePart {
  ValueType type;
  const FieldType* field = nullptr;    ///< Null for the root, and for an element of a list.
  std::uint64_t bits = 0;              ///< A number's value.
  wire::Pointer pointer = nullptr;     ///< What leads to a value that is behind a pointer.
  std::optional<wire::Struct> fields;  ///< Of a struct or a group, once that has been reached.
  int depth = 0;

  [[nodiscard]] bool isBehindPointer() const { return type.isPointer() && !fields; }
};

/// Writes what writeValue() does for this part of the message, in the style Comparable.
void writePart(JsonWriter& out, const TypeTable& types, wire::Reader& message,
               std::size_t messageBytes, const MessagePart& part);

/// The same in the style Exact. A null pointer is written as `null`.
void writeExactPart(JsonWriter& out, const TypeTable& types, wire::Reader& message,
                    std::size_t messageBytes, const MessagePart& part);

/// The discriminant of the union member that `value` sets. Throws Error if the schema lacks it.
inline std::uint64_t activeMemberOf(wire::Struct value, const StructType& type,
                                    const TypeTable& types) {
  const std::size_t members = types.unionOf(type).size();
  const std::uint64_t active = value.value(type.discriminantOffset, 16);
  if (members != 0 && active >= members)
    wire::misfit("it sets a union member that the schema lacks");
  return active;
}

inline std::vector<std::string_view> fieldNamesOf(const StructType& type) {
  std::vector<std::string_view> names(type.fields.size());
  std::ranges::transform(type.fields, names.begin(), &FieldType::name);
  return names;
}

// Cap'n Proto lets a list of numbers or pointers become a list of structs that start with that
// type. Old values stay as they are, so a list of structs is read in either form.

/// When a list's element type changes from `was` to the struct `now`, returns the field of `now`
/// that holds the old values. Returns null for any other change. The field's own type is not
/// checked.
inline const FieldType* fieldForOldElements(ValueType was, ValueType now, const TypeTable& types) {
  if (was.is(TypeKind::Struct) || !now.is(TypeKind::Struct)) return nullptr;
  const std::vector<FieldType>& fields = types.structs()[now.index].fields;
  return fields.empty() ? nullptr : &fields.front();
}

namespace wire {

/// Reads a list whose elements should have the size `expected`. If structs are expected, any older
/// element size is accepted, except bits.
inline List readListOf(Reader& reader, Pointer pointer, ElementSize expected) {
  const List list = reader.readList(pointer);
  const bool becameStructs = expected == ElementSize::Struct && list.size != ElementSize::Bit;
  if (list.size != expected && list.count != 0 && !becameStructs) {
    misfit("a list has elements of another type");
  }
  return list;
}

/// Returns a list element as a struct. A number is copied into `word`, which the result borrows.
inline Struct elementAsStruct(const List& list, std::size_t index, std::uint64_t& word) {
  if (list.size == ElementSize::Struct) return list.structAt(index);
  if (list.size == ElementSize::Pointer) return {list.pointerAt(index), 0, 1};
  word = loadBits(list.first.start, index, bitsOf(list.size));
  return {reinterpret_cast<const std::uint8_t*>(&word), 1, 0};
}

}  // namespace wire
}  // namespace replay
