#include "core/canonical_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "core/json_number.h"

namespace replay {

std::string_view CanonicalJson::operator()(const Json& value) {
  canonical_.clear();
  members_.clear();
  add(value);
  return canonical_;
}

void CanonicalJson::add(const Json& value) {
  switch (value.type()) {
    case Json::Type::Null:
    case Json::Type::Bool:
      return canonical_.push_back(value.raw().front());
    case Json::Type::Number:
      return addNumber(value.raw());
    case Json::Type::String:
      return addText('"', value.asString());
    case Json::Type::Array:
      addWord('[', value.size());
      for (const Json& element : value) add(element);
      return;
    case Json::Type::Object:
      return addMembers(value);
  }
}

void CanonicalJson::addMembers(const Json& object) {
  const std::size_t first = members_.size();
  for (const Json& member : object) members_.push_back(&member);
  // Members with one name keep their order, which is that of their addresses.
  std::ranges::sort(std::span(members_).subspan(first), {},
                    [](const Json* member) { return std::pair(member->key(), member); });
  addWord('{', object.size());
  for (std::size_t index = first; index < first + object.size(); ++index) {
    addText('"', members_[index]->key());
    add(*members_[index]);
  }
  members_.resize(first);
}

void CanonicalJson::addNumber(std::string_view text) {
  const char* end = text.data() + text.size();
  const bool isNegative = text.front() == '-';
  const char sign = isNegative ? '-' : '+';
  std::uint64_t magnitude = 0;
  const auto [stop, fault] = std::from_chars(text.data() + (isNegative ? 1 : 0), end, magnitude);
  if (stop == end) return fault == std::errc() ? addWord(sign, magnitude) : addText('#', text);

  const double real = nearestDouble(text);
  // The sign of a NaN depends on the processor that made it.
  if (std::isnan(real)) return addWord('.', 0x7ff8000000000000);
  if (real != std::trunc(real) || std::isinf(real))
    return addWord('.', std::bit_cast<std::uint64_t>(real));
  if (std::abs(real) < 0x1p64) return addWord(sign, static_cast<std::uint64_t>(std::abs(real)));
  addText('#', fmt::format("{:.0f}", real));
}

void CanonicalJson::addWord(char tag, std::uint64_t word) {
  std::array<char, 1 + sizeof word> bytes{tag};
  std::memcpy(&bytes[1], &word, sizeof word);
  canonical_.append(bytes.data(), bytes.size());
}

void CanonicalJson::addText(char tag, std::string_view text) {
  addWord(tag, text.size());
  canonical_.append(text);
}

}  // namespace replay
