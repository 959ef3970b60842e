#pragma once

// The syntax of a CSV row as we write it: commas, and quotation marks around every text.

#include <string>
#include <string_view>
#include <vector>

namespace replay::csv {

/// Builds one row at a time. Cells may come in any order, and the last for a column counts.
class RowWriter {
 public:
  void clear();
  /// Adds a number or a word that needs no quotation marks.
  void addBare(std::size_t column, std::string_view word);
  /// Adds a text in a form that neither a spreadsheet nor a terminal will act on.
  void addText(std::size_t column, std::string_view text);
  /// Appends the row to `out` without a line end, and returns how many cells it has.
  std::size_t appendTo(std::string& out);

  /// Whether all texts of all rows so far were ASCII.
  [[nodiscard]] bool isAscii() const { return isAscii_; }

 private:
  struct Slice {
    std::size_t column = 0;
    std::size_t start = 0;  // In text_.
    std::size_t end = 0;
  };

  char* extend(std::size_t bytes);
  void append(std::string_view text);

  std::vector<Slice> cells_;
  std::string text_;  // It only grows, and the row is its first used_ bytes.
  std::size_t used_ = 0;
  bool isAscii_ = true;
};

}  // namespace replay::csv
