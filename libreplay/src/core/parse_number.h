#pragma once

// Each function returns nothing unless all of `text` is a number that fits the type.

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace replay {

template <typename Number>
std::optional<Number> parseDecimal(std::string_view text) {
  Number value = 0;
  const std::from_chars_result whole{text.data() + text.size(), std::errc()};
  return std::from_chars(text.data(), whole.ptr, value) == whole ? std::optional(value)
                                                                 : std::nullopt;
}

inline std::optional<std::uint64_t> parseHex(std::string_view text) {
  std::uint64_t value = 0;
  const std::from_chars_result whole{text.data() + text.size(), std::errc()};
  return std::from_chars(text.data(), whole.ptr, value, 16) == whole ? std::optional(value)
                                                                     : std::nullopt;
}

/// Hex digits follow `0x`.
inline std::optional<std::uint64_t> parseDecimalOrHex(std::string_view text) {
  return text.starts_with("0x") ? parseHex(text.substr(2)) : parseDecimal<std::uint64_t>(text);
}

}  // namespace replay
