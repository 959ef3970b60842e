#pragma once

// The values that an expression compares.

#include <optional>
#include <string>
#include <string_view>

#include "core/exact_number.h"

namespace replay {

class Json;

/// What a field or a literal holds. It borrows its text.
struct FieldValue {
  enum class Type { Null, Bool, Number, Text, List, Object };

  static FieldValue of(const Json& json);
  /// Nothing unless all of `text` is a number, which may be an infinity or NaN.
  static std::optional<FieldValue> ofNumber(std::string_view text);

  /// Itself if it is a number. A text is one too if it is how a long integer, an infinity or NaN is
  /// stored in strict JSON.
  [[nodiscard]] std::optional<FieldValue> asNumber() const;
  [[nodiscard]] bool isNan() const;
  /// Such as `97`, `"red"` or `a list of 3`.
  [[nodiscard]] std::string shown() const;

  Type type = Type::Null;
  ExactNumber number;     ///< Also a Bool as 0 or 1, and the length of a List.
  std::string_view text;  ///< Also the digits of a whole Number that needs more than 64 bits.
};

/// Such as "a number".
std::string_view nounFor(FieldValue::Type type);

/// Whether they are of one type that has an order, which lists and objects have not.
bool areComparable(const FieldValue& a, const FieldValue& b);
/// Unordered unless they are comparable. NaN equals NaN, and has no order with other numbers.
std::partial_ordering orderOf(const FieldValue& a, const FieldValue& b);

/// Nothing unless all of `text` is a finite number. Whole numbers of up to 64 bits are exact.
std::optional<ExactNumber> parseExactNumber(std::string_view text);

}  // namespace replay
