// Reads and prints floating-point numbers through the C library and fmt, which are linked anyway.

#include <fmt/format.h>

#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

template <typename Real>
std::from_chars_result readReal(const char* first, const char* last, Real& number,
                                Real (*read)(const char*, char**)) {
  // Unlike from_chars, strtod would take blanks, a plus sign and hexadecimal.
  std::string text(first, last);
  if (text.empty() || text[0] == '+' || std::isspace(static_cast<unsigned char>(text[0])) != 0)
    return {first, std::errc::invalid_argument};
  text.resize(std::min(text.find_first_of("xX"), text.size()));
  char* end = nullptr;
  errno = 0;
  const Real found = read(text.c_str(), &end);
  const char* stop = first + (end - text.c_str());
  if (stop == first) return {first, std::errc::invalid_argument};
  if (errno == ERANGE && (found == 0 || std::isinf(found)))
    return {stop, std::errc::result_out_of_range};
  number = found;
  return {stop, std::errc()};
}

std::to_chars_result printReal(char* first, char* last, const char* format, double number,
                               std::uint32_t precision) {
  const int size = std::snprintf(first, last - first, format, static_cast<int>(precision), number);
  if (size >= last - first) return {last, std::errc::value_too_large};
  return {first + size, std::errc()};
}

/// The fewest digits that give `number` back, which is finite and has no sign. With no format it
/// takes the shorter of fixed and scientific.
template <typename Real>
std::to_chars_result printShortest(char* first, char* last, Real number, std::chars_format format) {
  const auto decimal = fmt::detail::dragonbox::to_decimal(number);
  const std::string digits = std::to_string(decimal.significand);
  const int point = decimal.exponent + static_cast<int>(digits.size());
  std::string text = fmt::format("{}{}{}e{:+03}", digits[0], digits.size() > 1 ? "." : "",
                                 digits.substr(1), point - 1);
  if (format != std::chars_format::scientific) {
    const std::string fixed = decimal.exponent >= 0 ? fmt::format("{:.0f}", double{number})
                              : point > 0 ? digits.substr(0, point) + '.' + digits.substr(point)
                                          : "0." + std::string(-point, '0') + digits;
    if (format == std::chars_format::fixed || fixed.size() <= text.size()) text = fixed;
  }
  if (std::ssize(text) > last - first) return {last, std::errc::value_too_large};
  return {first + text.copy(first, text.size()), std::errc()};
}

}  // namespace

namespace std {

from_chars_result from_chars(const char* first, const char* last, float& number) {
  return readReal(first, last, number, strtof);
}

from_chars_result from_chars(const char* first, const char* last, double& number) {
  return readReal(first, last, number, strtod);
}

// These take the place of libc++'s own, which have over 100 KB of tables.
inline namespace _LIBCPP_ABI_NAMESPACE {

to_chars_result __d2s_buffered_n(char* first, char* last, double number, chars_format format) {
  return printShortest(first, last, number, format);
}

to_chars_result __f2s_buffered_n(char* first, char* last, float number, chars_format format) {
  return printShortest(first, last, number, format);
}

to_chars_result __d2fixed_buffered_n(char* first, char* last, double number, uint32_t precision) {
  return printReal(first, last, "%.*f", number, precision);
}

to_chars_result __d2exp_buffered_n(char* first, char* last, double number, uint32_t precision) {
  return printReal(first, last, "%.*e", number, precision);
}

}  // namespace _LIBCPP_ABI_NAMESPACE
}  // namespace std
