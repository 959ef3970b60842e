#pragma once

// Payloads and states as JSON, by walking their schema.

#include <map>

#include "core/json.h"
#include "core/json_writer.h"
#include "core/name_index.h"
#include "core/wire.h"

namespace replay {

enum class JsonStyle {
  Exact,       ///< Null pointers are left out, so reading it back gives the same bytes.
  Brief,       ///< Exact, less the numbers that have their default value.
  Readable,    ///< Exact, with four-letter ids as text.
  Filled,      ///< Null pointers show what they stand for, so equal values give equal text.
  Comparable,  ///< Filled, with Data as a list of numbers so that it differs by offset.
};

/// A JSON value is written on one line, and so may lose white space. Throws Error if `value` does
/// not fit `schema`.
void writeValue(JsonWriter& out, const Schema& schema, Bytes value,
                JsonStyle style = JsonStyle::Exact);

/// Writes parsed JSON again, compact and safe for a terminal. An infinity or a NaN stays a number,
/// so pass the text through strictJson() if it is for another program.
void writeJson(JsonWriter& out, const Json& json);

/// Reads the JSON that writeValue() writes, and what people write instead.
class ValueParser {
 public:
  explicit ValueParser(Schema schema) : schema_(std::move(schema)) {}

  /// The result lasts until the next call, and no longer than `json`. Missing fields take their
  /// defaults. Throws Error (BadInput) naming the field that does not fit.
  Bytes parse(const Json& json);

 private:
  void parseStruct(const Json& json, const StructType& type, std::size_t start, int depth);
  void parseField(const Json& json, const FieldType& field, const StructType& holder,
                  std::size_t start, int depth);
  void parsePointer(const Json& json, ValueType type, std::size_t pointer, int depth);
  void parseList(const Json& json, ValueType element, std::size_t pointer, int depth);
  std::uint64_t parseScalar(const Json& json, ValueType type);
  std::uint64_t parseEnum(const Json& json, const EnumType& type);
  const FieldType& fieldFor(const Json& member, const StructType& type);
  /// Where `wanted` is in a list of the schema. `name` gives an item's name.
  std::optional<std::size_t> positionIn(const auto& list, std::string_view wanted, auto name);
  [[nodiscard]] const TypeTable& types() const { return *TypeTable::of(schema_); }

  Schema schema_;
  wire::Builder out_;
  Buffer raw_;
  std::map<const void*, NameIndex> indexes_;  // Of the schema's long lists.
};

}  // namespace replay
