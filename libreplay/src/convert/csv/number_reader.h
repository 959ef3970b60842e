#pragma once

// Numbers as spreadsheets save them, which depends on the user's country and the cell's format.

#include <string>

namespace replay::csv {

class NumberReader {
 public:
  /// Spreadsheets separate cells by semicolons where the decimal mark is a comma.
  explicit NumberReader(char separator = ',');

  /// Both give `cell` as JSON spells numbers, or unchanged if it is no number. They throw Error
  /// (BadInput) for one that can be read in two ways, or that has lost digits.
  [[nodiscard]] std::string integer(std::string_view cell) const;
  [[nodiscard]] std::string real(std::string_view cell) const;

  /// Takes the file's decimal mark from `cell`, if it has one that can be nothing else.
  void learnFrom(std::string_view cell);

 private:
  bool isCommaSeparated_;
  char decimalMark_;
};

}  // namespace replay::csv
