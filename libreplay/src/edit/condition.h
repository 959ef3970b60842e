#pragma once

#include "edit/field_reader.h"

namespace replay {

/// An expression that is tested on values of one schema.
class Condition {
 public:
  /// Throws Error (BadInput) for bad syntax, and for what the schema rules out: an unknown field,
  /// or a comparison that can never hold.
  Condition(std::string text, const Schema& schema);
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;

  /// Throws Error (BadInput) if `value` does not fit the schema.
  bool holdsFor(Bytes value);

  /// Each field's value in the last test, such as `wool is 97`. The value has to be alive still.
  std::string actualValues();
  /// JSON has no schema to ask, so a mistake shows only in the values. This throws Error (BadInput)
  /// for a name that none has had, or a comparison whose sides have never had one type.
  void requireKnownFields();

 private:
  struct Slot {
    std::optional<FieldReader> field;
    std::vector<FieldValue> values;
    bool metOwnType = false;
    std::optional<std::pair<FieldValue::Type, FieldValue::Type>> otherType;  // Its own, and that.
  };

  [[nodiscard]] std::optional<FieldValue::Type> typeOf(std::size_t operand) const;
  void checkTypes(const Expression& expression) const;
  void checkName(std::size_t field, std::size_t literal) const;
  bool holds(const Expression& expression);
  void noteTypes(std::size_t operand, const FieldValue& own, const FieldValue& other);
  const std::vector<FieldValue>& valuesOf(std::size_t operand);

  ParsedExpression expression_;
  std::vector<Slot> slots_;  // One for each operand.
  bool isJson_;
  Bytes value_;
  JsonDocument document_;
  const Json* json_ = nullptr;
};

}  // namespace replay
