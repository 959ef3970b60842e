#pragma once

// A Cap'n Proto schema reduced to what reading and writing values needs. Replays embed this form
// instead of schema nodes: it is smaller, has its generics resolved, and can be checked completely,
// whereas capnp::SchemaLoader crashes on some damaged nodes.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "replay/schema.h"

namespace replay {

/// In the order of `Schema.Kind` in formats/replay.capnp.
enum class TypeKind : std::uint8_t {
  Void,
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float32,
  Float64,
  Enum,
  Text,
  Data,
  Struct,
  AnyPointer,
  Group,
};

struct ValueType {
  TypeKind kind = TypeKind::Void;
  std::uint8_t listDepth = 0;  ///< 2 for List(List(kind)).
  std::uint16_t index = 0;     ///< Of the struct, group or enum in its table.

  [[nodiscard]] bool isList() const { return listDepth > 0; }
  [[nodiscard]] bool is(TypeKind other) const { return !isList() && kind == other; }
  [[nodiscard]] bool isPointer() const {
    return isList() || (kind >= TypeKind::Text && kind != TypeKind::Group);
  }
  [[nodiscard]] ValueType element() const {
    return {kind, static_cast<std::uint8_t>(listDepth - 1), index};
  }
  /// Its width in a data section, if it is neither a pointer nor a group.
  [[nodiscard]] unsigned bits() const {
    constexpr std::uint8_t widths[] = {0, 1, 8, 16, 32, 64, 8, 16, 32, 64, 32, 64, 16};
    return widths[static_cast<std::size_t>(kind)];
  }
  friend bool operator==(ValueType, ValueType) = default;
};

struct FieldType {
  static constexpr std::uint16_t notInUnion = 0xffff;

  std::string name;
  ValueType type;
  std::uint32_t offset = 0;  ///< In multiples of its width, or a position among the pointers.
  std::uint16_t discriminant = notInUnion;
  std::uint64_t defaultBits = 0;  ///< Stored values are XORed with this.
  Buffer defaultMessage;          ///< What a null pointer stands for, as the root of a message.

  [[nodiscard]] bool inUnion() const { return discriminant != notInUnion; }
  friend bool operator==(const FieldType&, const FieldType&) = default;
};

/// A struct, or a group, which lives in the sections of the struct that holds it.
struct StructType {
  std::string name;
  std::uint16_t dataWords = 0;
  std::uint16_t pointers = 0;
  std::uint32_t discriminantOffset = 0;  ///< In multiples of 16 bits.
  std::vector<FieldType> fields;

  [[nodiscard]] std::size_t words() const { return std::size_t{dataWords} + pointers; }
  [[nodiscard]] const FieldType* find(std::string_view fieldName) const;
  friend bool operator==(const StructType&, const StructType&) = default;
};

struct EnumType {
  std::vector<std::string> names;
  friend bool operator==(const EnumType&, const EnumType&) = default;
};

class TypeTable {
 public:
  /// Checks the types, whose first struct is the root. Throws Error (Corrupt) if they are unsound.
  static Schema makeSchema(std::vector<StructType> structs, std::vector<EnumType> enums);
  /// Null for the raw and JSON schemas.
  static const TypeTable* of(const Schema& schema) { return schema.types_.get(); }

  [[nodiscard]] const std::vector<StructType>& structs() const { return structs_; }
  [[nodiscard]] const std::vector<EnumType>& enums() const { return enums_; }
  [[nodiscard]] const StructType& root() const { return structs_.front(); }

  /// The members of a struct's union by discriminant; empty if it has none.
  [[nodiscard]] const std::vector<const FieldType*>& unionOf(const StructType& type) const {
    return unions_[&type - structs_.data()];
  }
  /// The root, or a group of it, whose union gives commands their kind; null if there is none.
  [[nodiscard]] const StructType* kindUnion() const { return kindUnion_; }

 private:
  std::vector<StructType> structs_;
  std::vector<EnumType> enums_;
  std::vector<std::vector<const FieldType*>> unions_;
  const StructType* kindUnion_ = nullptr;
};

}  // namespace replay
