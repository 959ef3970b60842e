#pragma once

// Carries values from one version of a schema to another, by name.

#include <map>

#include "core/value_json.h"
#include "replay/message.h"

namespace replay {

/// From a path of old names, such as `move.unit` or `move.gait.run`, to the new name of its last
/// part; or to nothing, for one that is to be dropped.
using Renames = std::map<std::string, std::optional<std::string>>;

/// How often each thing was lost, such as "chat was removed".
using Losses = std::map<std::string, std::int64_t>;

class ValueMigrator {
 public:
  /// Throws Error for schemas of two encodings (Incompatible), or renames in raw bytes (BadInput).
  ValueMigrator(Schema from, Schema to, Renames renames, bool allowsLoss);

  /// The result lasts until the next call; nothing if the whole value is dropped. Throws Error
  /// (Incompatible) for a loss that was not asked for.
  std::optional<Bytes> operator()(Bytes value);

  [[nodiscard]] const Losses& losses() const { return losses_; }
  /// The renames that name nothing in the old schema.
  [[nodiscard]] const std::vector<std::string>& unmatched() const { return unmatched_; }

 private:
  /// The new value as JSON. Nothing means that the command or list element around it is dropped.
  using Converted = std::optional<std::string>;
  /// A struct's field or an enum's value. A rename holds wherever its type is used.
  using Member = std::pair<const void*, std::string>;

  bool resolve(std::string_view path, const std::optional<std::string>& name);
  /// Returns null for a member that the mapping drops.
  [[nodiscard]] const std::string* newNameOf(const void* type, const std::string& name) const;
  void lose(const std::string& what, bool wasAsked, const Message& advice = {});

  Converted convertStruct(const Json& json, const StructType& was, const StructType& now,
                          const std::string& path);
  Converted convert(const Json& json, ValueType was, ValueType now, const std::string& path);
  Converted convertElement(const Json& json, ValueType was, ValueType now, const std::string& path);
  Converted convertSingle(const Json& json, ValueType was, ValueType now, const std::string& path);
  Converted loseToType(const std::string& path);
  Converted convertEnum(const Json& json, const EnumType& was, ValueType now,
                        const std::string& path);
  Converted convertJson(const Json& json, const std::string& path);
  [[nodiscard]] bool isDefault(const Json& json, const FieldType& field) const;

  Schema from_;
  Schema to_;
  const TypeTable* was_;
  const TypeTable* now_;
  Renames renames_;
  std::map<Member, std::optional<std::string>> byMember_;
  std::vector<std::string> unmatched_;
  bool allowsLoss_;
  bool changesNothing_;
  JsonStyle style_ = JsonStyle::Exact;
  Losses losses_;
  JsonDocument old_;
  JsonDocument new_;
  ValueParser parser_;
  std::string text_;
};

}  // namespace replay
