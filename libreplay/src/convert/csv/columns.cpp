#include "convert/csv/columns.h"

#include <algorithm>

#include "replay/error.h"

namespace replay::csv {
namespace {

class ColumnFinder {
 public:
  explicit ColumnFinder(const TypeTable& types) : types_(types) {}

  std::vector<FieldColumn> columnsOf(const StructType& type, const std::string& holder) {
    constexpr std::size_t deepest = 8;
    std::vector<FieldColumn> columns;
    within_.push_back(&type);
    for (const FieldType& field : type.fields) {
      if (++found_ > mostColumns) {
        throw Error(ErrorCode::Unsupported,
                    "its commands have more fields than a spreadsheet has "
                    "columns; use the text form");
      }
      FieldColumn& column =
          columns.emplace_back(FieldColumn{&field, columnName(holder, field.name)});
      if (!field.type.is(TypeKind::Struct) && !field.type.is(TypeKind::Group)) continue;
      const StructType* inner = &types_.structs()[field.type.index];
      if (within_.size() < deepest && std::ranges::find(within_, inner) == within_.end()) {
        column.children = columnsOf(*inner, column.name);
      }
    }
    within_.pop_back();
    return columns;
  }

 private:
  const TypeTable& types_;
  std::vector<const StructType*> within_;
  std::size_t found_ = 0;
};

}  // namespace

std::string columnName(std::string_view holder, std::string_view key) {
  if (holder.empty() && !key.empty() &&
      std::ranges::find(fixedColumns, key) == fixedColumns.end()) {
    return std::string(key);
  }
  return std::string(holder.empty() ? "command" : holder).append(".").append(key);
}

std::vector<FieldColumn> columnsOf(const TypeTable& types) {
  return ColumnFinder(types).columnsOf(types.root(), "");
}

void listNames(const std::vector<FieldColumn>& columns, std::vector<std::string>& names) {
  for (const FieldColumn& column : columns) {
    if (column.children.empty()) names.push_back(column.name);
    listNames(column.children, names);
  }
}

bool needsGuard(std::string_view text) {
  // Most texts start with a letter.
  if (!text.empty() && text.front() > '@') return false;
  const std::size_t first = text.find_first_not_of("' \n");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace replay::csv
