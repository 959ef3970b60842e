#pragma once

#include <compare>
#include <concepts>
#include <cstdint>

namespace replay {

/// Holds any double or 64-bit integer exactly, as the sum of two doubles. A long double would do
/// that only on some systems.
struct ExactNumber {
  template <std::floating_point Real>
  static ExactNumber of(Real real) {
    return {real, 0};
  }

  template <std::integral Integer>
  static ExactNumber of(Integer whole) {
    // Each part fits a double, so the one rounding is that of their sum.
    const auto low = static_cast<double>(whole % 65536);
    const auto high = static_cast<double>(whole - whole % 65536);
    const double sum = high + low;
    return {sum, low - (sum - high)};
  }

  /// For a whole number that `Integer` can hold.
  template <std::integral Integer>
  [[nodiscard]] Integer to() const {
    constexpr double twoTo64 = 0x1p64;
    const auto wrapped = [](double part) {
      if (part >= twoTo64) return std::uint64_t{0};
      return part < 0 ? 0 - static_cast<std::uint64_t>(-part) : static_cast<std::uint64_t>(part);
    };
    return static_cast<Integer>(wrapped(rounded) + wrapped(rest));
  }

  friend auto operator<=>(const ExactNumber&, const ExactNumber&) = default;

  double rounded = 0;  ///< The nearest double.
  double rest = 0;
};

}  // namespace replay
