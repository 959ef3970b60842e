#include "core/json_number.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

namespace replay {
namespace {

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// Removes the first letter of `text` if it is one of `letters`.
bool takeOneOf(std::string_view& text, std::string_view letters) {
  if (text.empty() || letters.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

bool takeDigits(std::string_view& text) {
  const auto count = std::find_if_not(text.begin(), text.end(), isDigit) - text.begin();
  text.remove_prefix(count);
  return count > 0;
}

/// For a number that no double is near: whether it is too large, and not too small.
bool isTooLarge(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find_first_of("eE"));
  std::string_view exponent = number.substr(digits.size());
  takeOneOf(exponent, "eE");
  takeOneOf(exponent, "+");
  std::int64_t power = 0;
  if (std::from_chars(exponent.data(), exponent.data() + exponent.size(), power).ec ==
      std::errc::result_out_of_range) {
    return !exponent.starts_with('-');
  }
  const auto point = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));
  return power > static_cast<std::int64_t>(digits.find_first_of("123456789")) - point;
}

}  // namespace

std::optional<std::string_view> nonFiniteName(std::string_view word) {
  const bool isNegative = takeOneOf(word, "-");
  if (word == "Infinity" || word == "inf") return isNegative ? "-Infinity" : "Infinity";
  // Microsoft's printf writes the third.
  if (word == "NaN" || word == "nan" || word == "nan(ind)") return "NaN";
  return std::nullopt;
}

bool isJsonNumber(std::string_view text) {
  takeOneOf(text, "-");
  if (!takeOneOf(text, "0") && !takeDigits(text)) return false;
  if (takeOneOf(text, ".") && !takeDigits(text)) return false;
  if (!takeOneOf(text, "eE")) return text.empty();
  takeOneOf(text, "+-");
  return takeDigits(text) && text.empty();
}

bool isWrittenWhole(std::string_view number) {
  takeOneOf(number, "-");
  return takeDigits(number) && number.empty();
}

double nearestDouble(std::string_view number) {
  double real = 0;
  if (std::from_chars(number.data(), number.data() + number.size(), real).ec !=
      std::errc::result_out_of_range) {
    return real;
  }
  const double size = isTooLarge(number) ? std::numeric_limits<double>::infinity() : 0.0;
  return number.starts_with('-') ? -size : size;
}

std::string strictJson(std::string_view json) {
  std::string strict;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char letter = json[at];
    if (letter == '"') {
      for (++at; at < json.size() && json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
    } else if (letter == 'I' || letter == 'i' || letter == 'N' || letter == 'n') {
      const std::size_t start = at > 0 && json[at - 1] == '-' ? at - 1 : at;
      const std::size_t end = std::min(json.find_first_of(",]} \t\r\n", at), json.size());
      if (const auto name = nonFiniteName(json.substr(start, end - start))) {
        strict += fmt::format("{}\"{}\"", json.substr(copied, start - copied), *name);
        copied = end;
      }
      at = end - 1;
    }
  }
  return strict.append(json.substr(copied));
}

}  // namespace replay
