#pragma once

// Numbers as spreadsheets save them, which depends on the user's country and the cell's format.

#include <string>

namespace replay::csv {

class NumberReader {
 public:
  /// Spreadsheets separate cells by semicolons where the decimal mark is a comma.
  explicit NumberReader(char separator = ',');

  /// These two return `cell` as a JSON number, or unchanged if it is not a number. They throw Error
  /// (BadInput) for a number that is ambiguous or has lost digits.
  [[nodiscard]] std::string integer(std::string_view cell) const;
  [[nodiscard]] std::string real(std::string_view cell) const;

  /// Learns the file's decimal mark from `cell`, if the mark there is unambiguous.
  void learnFrom(std::string_view cell);

 private:
  bool isCommaSeparated_;
  char decimalMark_;
};

}  // namespace replay::csv
