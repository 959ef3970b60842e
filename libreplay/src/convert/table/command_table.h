#pragma once

#include <deque>
#include <map>

#include "convert/table/column.h"
#include "replay/stream.h"

namespace replay {

/// Replays' commands in memory, by column: a row for each command, and the columns that CSV has.
class CommandTable {
 public:
  CommandTable();

  /// Reads `reader` to its end. If that throws Error, none of its commands are kept.
  void add(const std::string& file, RecordReader& reader);

  [[nodiscard]] std::uint32_t rows() const { return rows_; }
  /// Those that have a value, and always the fixed ones.
  [[nodiscard]] std::vector<const Column*> columns() const;

 private:
  friend class FieldSpreader;

  Column& columnNamed(const std::string& name);
  void addAll(const std::string& file, RecordReader& reader);

  std::deque<Column> columns_;
  std::map<std::string, Column*, std::less<>> byName_;
  std::uint32_t rows_ = 0;
};

}  // namespace replay
