#pragma once

// The syntax of CSV: rows, separators and quotation marks.

#include <string>
#include <vector>

#include "core/buffered_input.h"

namespace replay::csv {

struct Cell {
  std::string text;
  bool isQuoted = false;
};

class RowReader {
 public:
  /// Borrows both, and keeps in `rowLine` the number of the line on which the row starts.
  RowReader(BufferedInput& input, std::int64_t& rowLine);

  /// Reads the next row that is not blank; false at the end. Throws Error (BadInput).
  bool next();

  [[nodiscard]] std::vector<Cell>& row() { return row_; }
  [[nodiscard]] const std::vector<Cell>& row() const { return row_; }
  [[nodiscard]] std::uint64_t rowOffset() const { return rowOffset_; }
  /// The first comma, semicolon or tab in the first row.
  [[nodiscard]] char separator() const { return separator_; }

 private:
  bool readRow();
  void splitLine(std::string_view line, bool& inQuotes);

  BufferedInput& input_;
  std::int64_t& rowLine_;
  // Excel for Mac can end rows in a bare carriage return, so one line of the input may hold many.
  std::string_view unread_;
  std::vector<Cell> row_;
  char separator_ = ',';
  bool sawRow_ = false;
  std::uint64_t rowOffset_ = 0;
  std::int64_t linesRead_ = 0;
};

}  // namespace replay::csv
