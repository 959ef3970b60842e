#pragma once

// The packed form of a JSON value, as formats/packed.md specifies it.

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "core/endian.h"
#include "core/json.h"
#include "core/json_writer.h"
#include "replay/schema.h"

namespace replay::packed {

/// A packed value starts with these bytes, and then the size of its data.
constexpr std::string_view magic = "\xFFpk1";
constexpr std::size_t headerBytes = 8;
/// How deep arrays and objects may nest.
constexpr int mostLevels = 128;

/// The optional call that tells a JSON game which hash a replay has: `"json"` or `"packed"`.
constexpr std::string_view useStateSchema = "useStateSchema";

inline bool isPacked(Bytes value) { return asText(value).starts_with(magic); }

/// Throws Error (BadInput) for a packed value that breaks the format.
[[noreturn]] void malformed(std::string_view problem);
[[noreturn]] void tooDeep();

enum class Kind : std::uint8_t {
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
  Text,
  Json,
  Any,
  Const,
  Enum,
  Optional,
  List,
  Array,
  Map,
  Struct,
  Block,
};

struct Field;

struct Type {
  /// Stands for a size or an offset that depends on the data.
  static constexpr std::size_t varies = SIZE_MAX;

  Kind kind = Kind::Const;
  std::size_t size = varies;  ///< Of each value, in bytes.
  /// What an optional, list, array, map or block holds, or an enum's integer type.
  std::unique_ptr<Type> element;
  std::unique_ptr<Type> key;  ///< A map's key.
  std::uint32_t count = 0;    ///< An array's length.
  std::vector<Field> fields;
  std::vector<std::uint32_t> byName;  ///< The positions of the fields, in the order of their names.
  bool printsWhole = false;           ///< True for "number", a float64 that prints 3 and not 3.0.
  /// An enum's values as JSON text, by their sign-extended number. A constant's is under 0.
  std::map<std::uint64_t, std::string> names;

  [[nodiscard]] bool isInteger() const { return kind >= Kind::Int8 && kind <= Kind::UInt64; }
  [[nodiscard]] bool isSigned() const { return kind >= Kind::Int8 && kind <= Kind::Int64; }
  /// Null if this is no struct, or has no such field.
  [[nodiscard]] const Field* find(std::string_view name) const;
};

struct Field {
  std::string name;
  Type type;
  std::size_t offset = Type::varies;  ///< From the start of its struct.
};

/// The types of a packed value, by tag.
class Types {
 public:
  /// Throws Error (BadInput) if `text` is not as the format has it.
  explicit Types(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Throws Error (BadInput) for an unknown tag.
  [[nodiscard]] const Type& tagged(std::uint32_t tag) const;

 private:
  std::string text_;
  std::unordered_map<std::uint32_t, Type> types_;
};

/// A place in a packed value's data. It is cheap to copy. Each function moves past what it reads,
/// and throws Error (BadInput) if the data does not fit its types.
class Cursor {
 public:
  Cursor(Bytes data, const Types& types)
      : next_(data.data()), end_(data.data() + data.size()), types_(&types) {}

  [[nodiscard]] const std::uint8_t* position() const { return next_; }
  [[nodiscard]] std::size_t left() const { return end_ - next_; }

  Bytes take(std::size_t count) {
    if (count > left()) malformed("its data ends too soon");
    next_ += count;
    return {next_ - count, count};
  }
  template <typename Number>
  Number number() {
    return loadLittle<Number>(take(sizeof(Number)).data());
  }
  /// The data of a text, a JSON text or a block.
  Bytes counted() { return take(number<std::uint32_t>()); }
  /// A bool, or whether an optional has a value.
  bool flag();
  /// The value of an integer type, sign-extended.
  std::uint64_t integer(const Type& type);
  /// How many elements a list, an array or a map has. They follow.
  std::uint32_t length(const Type& type);
  /// Reads the tag of an "any", and returns its type.
  const Type& tagged() { return types_->tagged(number<std::uint32_t>()); }

  /// Moves into any, optional and block, and returns the type of the value that they hold. That is
  /// the constant null for an optional that has none.
  const Type& enter(const Type& type, bool entersBlocks = true);
  void skip(const Type& type, int depth = 0) {
    type.size != Type::varies ? void(take(type.size)) : skipVarying(type, depth);
  }

 private:
  void skipVarying(const Type& type, int depth);

  const std::uint8_t* next_;
  const std::uint8_t* end_;
  const Types* types_;
};

/// Opens one packed value after another. It parses their types only when those change.
class Reader {
 public:
  /// Returns a cursor at the value, whose type is any(). It is valid until the next call, and
  /// borrows `value`.
  Cursor open(Bytes value);
  /// The types of the value that was opened last.
  [[nodiscard]] const std::shared_ptr<const Types>& types() const { return types_; }

 private:
  std::shared_ptr<const Types> types_;
};

/// The text of a packed value's types.
std::string_view typesOf(Bytes value);
/// The type "any".
const Type& any();

/// Writes the JSON that the value at `cursor` stands for.
void print(JsonWriter& out, Cursor& cursor, const Type& type);
/// Reads a map's key, and returns the name of its member.
std::string keyAt(Cursor& cursor, const Type& type);

/// A JSON state as text. That is `state` itself unless it is packed, and then it is in `scratch`.
std::string_view textOf(Bytes state, JsonWriter& scratch);
/// A save as a game is given it: as JSON text if it is a JSON game's and packed.
inline Bytes forLoading(const Schema& stateSchema, Bytes save, JsonWriter& scratch) {
  return stateSchema.isJson() ? asBytes(textOf(save, scratch)) : save;
}

}  // namespace replay::packed
