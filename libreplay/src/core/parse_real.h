#pragma once

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "core/json.h"

namespace replay {

/// The bits of a float or a double. Throws Error (BadInput) if `json` is no number of that range.
template <typename Real, typename Bits>
Bits parseReal(const Json& json) {
  const std::string_view text = json.numberText();
  const char* end = text.data() + text.size();
  if (constexpr std::string_view prefix = "NaN:"; text.starts_with(prefix)) {
    Bits bits = 0;
    const bool whole = std::from_chars(text.data() + prefix.size(), end, bits, 16).ptr == end;
    if (!whole || !std::isnan(std::bit_cast<Real>(bits))) json.failExpecting("the bits of a NaN");
    return bits;
  }
  Real number = 0;
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  if (error == std::errc::result_out_of_range) {
    json.fail(fmt::format("{} is out of range for Float{}; use a number that it can hold", text,
                          sizeof(Real) * 8));
  }
  if (error != std::errc{} || rest != end) json.failExpecting("a number");
  return std::bit_cast<Bits>(number);
}

}  // namespace replay
