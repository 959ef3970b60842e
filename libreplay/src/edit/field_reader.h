#pragma once

#include <forward_list>
#include <set>

#include "core/value_node.h"
#include "edit/expression.h"

namespace replay {

/// Reads what one path names in values of one schema. A typed value is read where it lies, and is
/// never turned into text. It borrows the expression, and the path, which is a part of that.
class FieldReader {
 public:
  /// Throws Error (BadInput) if the schema has no such path. A JSON schema has all. `otherNames`
  /// are also suggested for a wrong first name, and are borrowed.
  FieldReader(const ParsedExpression& expression, std::span<const PathStep> path, Schema schema,
              std::span<const std::string_view> otherNames = {});

  /// Both add nothing if the field is absent, and many values for a path with `[]`. The values
  /// borrow from the argument, and last until the next call.
  void read(Bytes typedOrRaw, std::vector<FieldValue>& into);
  void read(ValueNode json, std::vector<FieldValue>& into);

  /// Whether a look at the text of some JSON shows that it lacks the field, so it need not be
  /// parsed.
  [[nodiscard]] bool isAbsentFrom(std::string_view json) const;

  /// Nothing for JSON.
  [[nodiscard]] std::optional<FieldValue::Type> type() const;
  [[nodiscard]] bool isFourLetterId() const;
  /// Null unless it is an enum.
  [[nodiscard]] const EnumType* enumType() const;

  /// If no JSON value that was read had the field, for lack of a member: the error that says so.
  [[nodiscard]] std::optional<Error> unknownMember() const;
  /// If the last value that was read has another shape than the path: the error that says so.
  [[nodiscard]] std::optional<Error> misfit() const;

  enum class LastStep { IsNeeded, MayBeAbsent };
  /// If the path led to nothing in the last value that was read, or in an element of it, and has no
  /// `?` there: the error that says so.
  [[nodiscard]] std::optional<Error> gap(LastStep lastStep) const;

 private:
  struct BoundStep {
    const StructType* holder = nullptr;
    const FieldType* field = nullptr;  // The member, or the `id` of a list's elements.
    std::optional<FieldValue> id;
  };
  /// A step of the path that could not be taken.
  struct Stop {
    std::size_t step;
    std::string_view found;
  };
  /// Where the last read stopped. Each is the earliest of its kind.
  struct Stops {
    std::optional<Stop> misfit;
    std::optional<Stop> missing;
    // An empty list or another member of a union, which is usual in some elements of a list.
    std::optional<Stop> vacant;
  };

  void bindTyped();
  void bindRaw();
  [[nodiscard]] Error noSuchField(const PathStep& step, std::vector<std::string_view> names) const;
  [[nodiscard]] bool hasId(const FieldValue& id, std::size_t step) const;

  void readStruct(wire::Reader& reader, wire::Struct value, std::size_t step);
  void readPointer(wire::Reader& reader, wire::Pointer pointer, ValueType type, std::size_t step);
  void readList(wire::Reader& reader, wire::Pointer pointer, ValueType element, std::size_t step);
  [[nodiscard]] FieldValue scalarOf(std::uint64_t bits, ValueType type) const;
  FieldValue valueOf(ValueNode node);
  void readJson(ValueNode& json, std::size_t step);
  void readMember(ValueNode& holder, std::size_t step);
  void readElements(ValueNode& list, std::size_t step);
  void noteMissing(ValueNode& holder, std::size_t step);
  void noteStop(std::optional<Stop>& kind, std::size_t step, std::string_view found);
  void noteNoElement(std::size_t step);

  const ParsedExpression& expression_;
  std::span<const PathStep> path_;
  Schema schema_;
  std::span<const std::string_view> otherNames_;
  const TypeTable* types_;
  std::vector<BoundStep> bound_;
  ValueType type_;
  std::vector<FieldValue>* values_ = nullptr;
  Stops stops_;
  std::forward_list<std::string> texts_;  // Those of the values that were read from packed JSON.

  std::string endOfKey_;  // The first name on the path, with its closing quote.
  bool wasFound_ = false;
  std::optional<std::size_t> missingStep_;  // The furthest at which a JSON member was missing.
  std::set<std::string, std::less<>> namesThere_;
};

}  // namespace replay
