#include "convert/csv/number_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/parse_number.h"
#include "replay/error.h"

namespace replay::csv {
namespace {

std::string_view takeDigits(std::string_view& text) {
  const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const std::string_view taken =
      text.substr(0, std::ranges::find_if_not(text, isDigit) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

/// A cell split into sign, whole part, decimal mark and fraction: `-` `12` `,` `5`. Whatever
/// follows, such as the exponent `E+3`, is in `rest`.
struct Parts {
  explicit Parts(std::string_view cell) : isNegative(cell.starts_with('-')), rest(cell) {
    if (isNegative || rest.starts_with('+')) rest.remove_prefix(1);
    whole = takeDigits(rest);
    if (!rest.starts_with('.') && !rest.starts_with(',')) return;
    mark = rest.front();
    rest.remove_prefix(1);
    fraction = takeDigits(rest);
  }

  [[nodiscard]] bool hasExponent() const { return rest.starts_with('e') || rest.starts_with('E'); }
  [[nodiscard]] bool isNumber() const {
    return !(whole.empty() && fraction.empty()) && (rest.empty() || hasExponent());
  }
  /// True for a number such as 1.300, which could be 1300 or 1.3.
  [[nodiscard]] bool markMayGroupThousands() const {
    return rest.empty() && fraction.size() == 3 && !whole.empty() && whole.size() <= 3 &&
           whole.front() != '0';
  }

  bool isNegative;
  std::string_view whole;
  char mark = 0;
  std::string_view fraction;
  std::string_view rest;
};

/// True for a number such as 1,234,567 or 1 234.5.
bool hasThousandsSeparators(const Parts& parts) {
  std::string_view rest = parts.rest;
  for (const std::string_view separator : {".", ",", "'", " ", "\u00a0", "\u202f", "\u2019"}) {
    if (parts.whole.empty() || !rest.starts_with(separator)) continue;
    rest.remove_prefix(separator.size());
    return parts.fraction.size() == 3 || takeDigits(rest).size() == 3;
  }
  return false;
}

/// Rewrites a number in JSON's spelling. `decimalMark` is the character that is known to be the
/// decimal mark, or zero if that is unknown.
std::string respelled(std::string_view cell, char decimalMark) {
  const Parts parts(cell);
  if (parts.whole.size() == cell.size()) return std::string(cell);
  if (hasThousandsSeparators(parts)) {
    throw Error(ErrorCode::BadInput,
                fmt::format("{} has thousands separators; format the column without them", cell));
  }
  if (!parts.isNumber()) return std::string(cell);
  if (parts.markMayGroupThousands() && parts.mark != decimalMark) {
    throw Error(ErrorCode::BadInput,
                fmt::format("the {} in {} may be a thousands separator or a decimal mark; format "
                            "the column without thousands separators, and not with three decimals",
                            parts.mark == '.' ? "point" : "comma", cell));
  }
  return fmt::format("{}{}{}{}{}", parts.isNegative ? "-" : "",
                     parts.whole.empty() ? "0" : parts.whole, parts.fraction.empty() ? "" : ".",
                     parts.fraction, parts.rest);
}

/// Whether the exponent stands for digits that were rounded off, as in 1.23457E+11.
bool isRounded(const Parts& parts) {
  // R writes exactly 100000 as 1e+05.
  if (!parts.hasExponent() || (parts.rest.starts_with('e') && parts.fraction.empty())) return false;
  const std::string_view exponent = parts.rest.substr(parts.rest.substr(1, 1) == "+" ? 2 : 1);
  return parseDecimal<std::size_t>(exponent).value_or(0) > parts.fraction.size();
}

}  // namespace

NumberReader::NumberReader(char separator)
    : isCommaSeparated_(separator == ','), decimalMark_(separator == ';' ? ',' : '.') {}

std::string NumberReader::integer(std::string_view cell) const {
  if (const Parts parts(cell); parts.isNumber() && isRounded(parts)) {
    throw Error(ErrorCode::BadInput,
                fmt::format("the spreadsheet has rounded this number to {}; format the column as "
                            "text, and enter its digits again",
                            cell));
  }
  // In a column of integers, 1.000 probably means a thousand. The dot is trusted as a decimal mark
  // only in a comma-separated file.
  return respelled(cell, isCommaSeparated_ && decimalMark_ == '.' ? '.' : '\0');
}

std::string NumberReader::real(std::string_view cell) const {
  return respelled(cell, decimalMark_);
}

void NumberReader::learnFrom(std::string_view cell) {
  const Parts parts(cell);
  if (parts.isNumber() && !parts.fraction.empty() && !parts.markMayGroupThousands()) {
    decimalMark_ = parts.mark;
  }
}

}  // namespace replay::csv
