#include "edit/field_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/json.h"
#include "core/json_number.h"
#include "core/json_writer.h"
#include "core/parse_number.h"

namespace replay {
namespace {

using Type = FieldValue::Type;

/// The Godot binding stores a float that is not finite as {"$":"float","is":"inf",…}.
std::optional<FieldValue> taggedFloatIn(const Json& object) {
  const Json* tag = object.size() == 3 ? object.find("$") : nullptr;
  const Json* name = tag != nullptr && tag->raw() == R"("float")" ? object.find("is") : nullptr;
  return name != nullptr ? FieldValue::ofNumber(name->numberText()) : std::nullopt;
}

/// The exact digits of a whole number.
std::string digitsOf(const FieldValue& value) {
  const ExactNumber& number = value.number;
  if (!value.text.empty()) return std::string(value.text);
  if (number.rest == 0) return fmt::format("{:.0f}", number.rounded);
  return number.rounded < 0 ? std::to_string(number.to<std::int64_t>())
                            : std::to_string(number.to<std::uint64_t>());
}

std::partial_ordering orderOfNumbers(const FieldValue& a, const FieldValue& b) {
  if (a.isNan() && b.isNan()) return std::partial_ordering::equivalent;
  if ((a.text.empty() && b.text.empty()) || a.number.rounded != b.number.rounded)
    return a.number <=> b.number;
  const std::string left = digitsOf(a);
  const std::string right = digitsOf(b);
  const auto bySize = std::pair(left.size(), left) <=> std::pair(right.size(), right);
  return a.number.rounded < 0 ? 0 <=> bySize : bySize;
}

}  // namespace

FieldValue FieldValue::of(const Json& json) {
  switch (json.type()) {
    case Json::Type::Bool:
      return {Type::Bool, {json.asBool() ? 1.0 : 0.0}};
    case Json::Type::Number:
      return ofNumber(json.raw()).value_or(FieldValue());
    case Json::Type::String:
      return {Type::Text, {}, json.asString()};
    case Json::Type::Array:
      return {Type::List, ExactNumber::of(json.size())};
    case Json::Type::Object:
      return taggedFloatIn(json).value_or(FieldValue{Type::Object, ExactNumber::of(json.size())});
    default:
      return {};
  }
}

std::optional<FieldValue> FieldValue::ofNumber(std::string_view text) {
  const std::optional<ExactNumber> number = parseExactNumber(text);
  if (number && (std::abs(number->rounded) < 0x1p63 || !isWrittenWhole(text)))
    return FieldValue{Type::Number, *number};
  if (!isJsonNumber(text) && !nonFiniteName(text)) return std::nullopt;
  if (!isWrittenWhole(text)) return FieldValue{Type::Number, {nearestDouble(text)}};
  constexpr double most = std::numeric_limits<double>::max();
  return FieldValue{Type::Number, {std::clamp(nearestDouble(text), -most, most)}, text};
}

std::optional<FieldValue> FieldValue::asNumber() const {
  if (type != Type::Text) return type == Type::Number ? std::optional(*this) : std::nullopt;
  // The Lua binding writes "#Infinity", "#12LL" and "#12ULL".
  const std::string_view word = text.substr(text.starts_with('#') ? 1 : 0);
  if (word != text && word.ends_with("LL"))
    return ofNumber(word.substr(0, word.size() - (word.ends_with("ULL") ? 3 : 2)));
  if (nonFiniteName(word) == word) return ofNumber(word);
  const auto whole = isWrittenWhole(text) && isJsonNumber(text) ? ofNumber(text) : std::nullopt;
  return whole && std::abs(whole->number.rounded) >= 0x1p53 ? whole : std::nullopt;
}

bool FieldValue::isNan() const {
  return std::isnan((type == Type::Text ? asNumber().value_or(*this) : *this).number.rounded);
}

std::string FieldValue::shown() const {
  constexpr std::size_t longestText = 100;
  if (type == Type::Text) return JsonWriter().value(text.substr(0, longestText)).text();
  if (type == Type::Bool) return number.rounded != 0 ? "true" : "false";
  if (type == Type::List) return fmt::format("a list of {}", number.rounded);
  if (type != Type::Number) return std::string(nounFor(type));
  if (number.rest != 0 || !text.empty()) return digitsOf(*this);
  const std::string printed = fmt::format("{}", number.rounded);
  return std::string(nonFiniteName(printed).value_or(printed));
}

std::string_view nounFor(Type type) {
  constexpr std::string_view nouns[] = {"null",   "true or false", "a number",
                                        "a text", "a list",        "an object"};
  return nouns[static_cast<std::size_t>(type)];
}

bool areComparable(const FieldValue& a, const FieldValue& b) {
  return (a.type == b.type && a.type < Type::List) || (a.asNumber() && b.asNumber());
}

std::partial_ordering orderOf(const FieldValue& a, const FieldValue& b) {
  if (a.type == b.type && a.type <= Type::Number) return orderOfNumbers(a, b);
  const auto left = a.asNumber();
  const auto right = left ? b.asNumber() : std::nullopt;
  if (right) return orderOfNumbers(*left, *right);
  if (a.type == b.type && a.type == Type::Text) return a.text <=> b.text;
  return std::partial_ordering::unordered;
}

std::optional<ExactNumber> parseExactNumber(std::string_view text) {
  if (const auto whole = parseDecimal<std::int64_t>(text)) return ExactNumber::of(*whole);
  if (const auto large = parseDecimal<std::uint64_t>(text)) return ExactNumber::of(*large);
  const auto real = parseDecimal<double>(text);
  return real && std::isfinite(*real) ? std::optional(ExactNumber::of(*real)) : std::nullopt;
}

}  // namespace replay
