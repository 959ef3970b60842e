#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "replay/bytes.h"

namespace replay {

class TypeTable;

/// Says how to read a payload or a state. A replay carries its schemas, so tools name the fields
/// of a game that they were never compiled against. Cheap to copy and safe to share between
/// threads. For a Cap'n Proto struct, see schemaOf() in <replay/capnp.h>.
class Schema {
 public:
  enum class Encoding { Raw, Json, Struct };

  /// Raw bytes.
  Schema() = default;
  /// Any JSON value, kept as its exact text and compared by value. A state may instead be in the
  /// packed form of formats/packed.md, which toJson() reads too.
  static Schema json() {
    Schema schema;
    schema.encoding_ = Encoding::Json;
    return schema;
  }
  /// For a state only. It differs from json() in its hash, which takes the blocks of a packed state
  /// as bytes. Its encoding is Json.
  static Schema packed() {
    Schema schema = json();
    schema.isPacked_ = true;
    return schema;
  }

  [[nodiscard]] Encoding encoding() const { return encoding_; }
  [[nodiscard]] bool isJson() const { return encoding_ == Encoding::Json; }
  /// "raw", "json", "packed" or the struct's name.
  [[nodiscard]] std::string_view name() const;

  /// Returns a command's kind: the active member of a struct's top-level union, or the "type" of a
  /// JSON payload. If the payload has neither, returns name().
  [[nodiscard]] std::string kindOf(Bytes payload) const;
  /// Converts a value to JSON. Enums become names; Data and raw bytes become base64. Throws Error
  /// if `value` does not fit the schema.
  [[nodiscard]] std::string toJson(Bytes value) const;
  /// The inverse of toJson(). Throws Error (BadInput) naming the field that does not fit.
  [[nodiscard]] Buffer fromJson(std::string_view text) const;

  friend bool operator==(const Schema& a, const Schema& b);

 private:
  friend class TypeTable;

  Encoding encoding_ = Encoding::Raw;
  bool isPacked_ = false;
  std::shared_ptr<const TypeTable> types_;
};

}  // namespace replay
