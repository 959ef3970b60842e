#pragma once

#include <array>
#include <cstdint>

#include "core/type_table.h"

namespace replay::csv {

/// The columns that come before the fields.
constexpr std::array<std::string_view, 5> fixedColumns = {"tick", "seconds", "source", "kind",
                                                          "rejected"};
/// As many as spreadsheets take.
constexpr std::size_t mostColumns = 16'384;

/// The column of member `key` of the object whose column is `holder`, which is empty for the
/// command itself. A command that is not an object has the column `command`.
std::string columnName(std::string_view holder, std::string_view key);

/// The name of a field's column in a table that also has the column `file`.
inline std::string besideFileColumn(const std::string& name) {
  return name == "file" ? "command.file" : name;
}

/// A field of a Cap'n Proto command. It has a column unless it is spread over those of `children`.
struct FieldColumn {
  const FieldType* field = nullptr;
  std::string name;
  std::vector<FieldColumn> children;
  std::size_t position = SIZE_MAX;  ///< In a row. A reader or a writer sets it.
};

/// Borrows from `types`. A list, or a struct inside one of its own type, is one column of JSON.
std::vector<FieldColumn> columnsOf(const TypeTable& types);
/// The names of those that have a column, in order.
void listNames(const std::vector<FieldColumn>& columns, std::vector<std::string>& names);

/// Whether a spreadsheet could take `text` for a formula, with or without apostrophes before it.
/// Such text is written with one more apostrophe.
bool needsGuard(std::string_view text);

}  // namespace replay::csv
