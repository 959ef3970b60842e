#pragma once

#include "core/string_map.h"
#include "core/type_table.h"

namespace replay {

/// One field's values, in the rows that have it. If a value of another type is added, the column
/// becomes one that holds both: wider numbers, or else JSON text.
struct Column {
  /// The type of a column of JSON text.
  static constexpr TypeKind json = TypeKind::Struct;

  /// `bits` is an integer, sign-extended, or a double.
  void addNumber(std::uint32_t row, TypeKind kind, std::uint64_t bits);
  void addNumbers(std::uint32_t row, TypeKind kind, std::span<const std::uint64_t> list);
  /// `kind` is Text, Data or json.
  void addText(std::uint32_t row, TypeKind kind, std::string_view content);
  void removeRowsFrom(std::uint32_t row);
  /// Such as "int16", "text" or "json".
  [[nodiscard]] const char* typeName() const;

  std::string name;
  TypeKind type = TypeKind::Void;  ///< Void until it has a value.
  bool isList = false;
  std::vector<std::uint32_t> rows;
  /// For each row: its number, the length of its list, or the position of its text.
  std::vector<std::uint64_t> values;
  std::vector<std::uint64_t> items;  ///< The elements of all lists.
  std::string text;                  ///< Each distinct text once.
  std::vector<std::uint64_t> textEnds;

 private:
  [[nodiscard]] std::string_view textAt(std::uint64_t position) const;
  void makeRoomFor(TypeKind kind, bool asList);
  void becomeJson();
  void pushText(std::uint32_t row, std::string_view content);

  StringMap<std::uint64_t> positions_;
};

}  // namespace replay
