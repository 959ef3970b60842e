#pragma once

#include "core/kind_finder.h"
#include "edit/field_reader.h"
#include "replay/tick.h"

namespace replay {

/// What an expression knows of a command besides its payload.
struct CommandFacts {
  Tick tick;
  double seconds = 0;
  std::string_view source;
  bool isRejected = false;
};

/// An expression that is tested on values of one schema.
class Condition {
 public:
  /// On a command, the names tick, time, source, kind and rejected are its facts. A field of one of
  /// those names is then reached as `command.tick`.
  enum class Subject { State, Command };

  /// Throws Error (BadInput) for bad syntax, and for what the schema rules out: an unknown field,
  /// or a comparison that can never hold.
  Condition(std::string text, const Schema& schema, Subject subject = Subject::State);
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;

  /// Throws Error (BadInput) if `value` does not fit the schema.
  bool holdsFor(Bytes value, const CommandFacts& facts = {});
  /// The test of an expectation, which is never true by accident. It also throws Error (BadInput),
  /// with the path, for a field of the wrong type, and if it would hold only for lack of a value.
  bool isMetBy(Bytes state);
  [[nodiscard]] bool usesTime() const;

  /// Each field's value in the last test, such as `wool is 97`. The value has to be alive still.
  /// This also reads the fields that the test could do without.
  std::string actualValues();
  /// JSON has no schema to ask, so a mistake shows only in the values. This throws Error (BadInput)
  /// for a name that none has had, or a comparison whose sides have never had one type.
  void requireKnownFields() const;

 private:
  /// In the order of their names.
  enum class Fact { Tick, Time, Source, Kind, Rejected, None };

  struct Slot {
    std::optional<FieldReader> field;
    Fact fact = Fact::None;
    std::vector<FieldValue> values;
    bool metOwnType = false;
    std::optional<std::pair<FieldValue::Type, FieldValue::Type>> otherType;  // Its own, and that.
  };

  void bind(std::size_t index, Subject subject);
  [[nodiscard]] std::optional<FieldValue::Type> typeOf(std::size_t operand) const;
  void checkTypes(const Expression& expression);
  void spellId(std::size_t field, std::size_t literal);
  void checkName(std::size_t field, std::size_t literal) const;
  void take(Bytes value, const CommandFacts& facts);
  bool holds(const Expression& expression);
  [[nodiscard]] bool countsAsSet(const FieldValue& value) const;
  [[nodiscard]] bool compare(const Expression& comparison, const FieldValue& a,
                             const FieldValue& b) const;
  void noteTypes(std::size_t operand, const FieldValue& own, const FieldValue& other);
  FieldValue valueOf(Fact fact);
  const std::vector<FieldValue>& valuesOf(std::size_t operand);
  void readField(Slot& slot);
  const ValueNode& json();

  void requireShape(std::size_t index);
  bool judge(const Expression& expression, std::optional<Error>& doubt) const;
  bool judgeField(std::size_t index, std::optional<Error>& doubt) const;
  bool judgeComparison(const Expression& comparison, std::optional<Error>& doubt) const;
  void requireTypes(const Expression& comparison, const FieldValue& a, const FieldValue& b) const;
  /// Whether `comparison` says nothing about `value`, though the field may hold a fit one later.
  [[nodiscard]] bool isBlank(const Expression& comparison, const FieldValue& value) const;
  [[nodiscard]] std::optional<Error> blankIn(std::size_t index, const Expression& comparison) const;

  ParsedExpression expression_;
  Schema schema_;
  std::vector<Slot> slots_;  // One for each operand.
  bool isJson_;
  KindFinder kindOf_;
  Bytes value_;
  CommandFacts facts_;
  StateWalker walker_;
  std::optional<ValueNode> json_;
};

}  // namespace replay
