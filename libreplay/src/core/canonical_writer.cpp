#include "core/canonical_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "core/json_number.h"

namespace replay {

void CanonicalWriter::add(const Json& value) {
  switch (value.type()) {
    case Json::Type::Null:
    case Json::Type::Bool:
      return addLetter(value.raw().front());
    case Json::Type::Number:
      return addNumber(value.raw());
    case Json::Type::String:
      return addString(value.asString());
    case Json::Type::Array:
      addWord('[', value.size());
      for (const Json& element : value) add(element);
      return;
    case Json::Type::Object:
      const Open object = begin('{');
      for (const Json& member : value) {
        addMember(member.key());
        add(member);
      }
      return endObject(object);
  }
}

void CanonicalWriter::addNumber(std::string_view text) {
  const char* end = text.data() + text.size();
  const bool isNegative = text.front() == '-';
  std::uint64_t magnitude = 0;
  const auto [stop, fault] = std::from_chars(text.data() + (isNegative ? 1 : 0), end, magnitude);
  if (stop != end) return addReal(nearestDouble(text));
  fault == std::errc() ? addWord(isNegative ? '-' : '+', magnitude) : addText('#', text);
}

void CanonicalWriter::addHugeReal(double number) {
  // The sign of a NaN depends on the processor that made it.
  if (std::isnan(number)) return addWord('.', 0x7ff8000000000000);
  if (std::isinf(number)) return addWord('.', std::bit_cast<std::uint64_t>(number));
  if (std::abs(number) >= 0x1p64) return addText('#', fmt::format("{:.0f}", number));
  addWord(number < 0 ? '-' : '+', static_cast<std::uint64_t>(std::abs(number)));
}

/// Members with one name keep their order.
bool CanonicalWriter::isBefore(std::size_t member, std::size_t other) const {
  const auto nameOf = [&](std::size_t start) {
    return asText({&bytes_[start + wordBytes], loadLittle<std::uint64_t>(&bytes_[start + 1])});
  };
  const std::string_view left = nameOf(member);
  const std::string_view right = nameOf(other);
  // Names are short, and a call of memcmp would cost more than this loop.
  for (std::size_t at = 0; at < std::min(left.size(), right.size()); ++at) {
    if (left[at] != right[at])
      return static_cast<std::uint8_t>(left[at]) < static_cast<std::uint8_t>(right[at]);
  }
  return std::pair(left.size(), member) < std::pair(right.size(), other);
}

void CanonicalWriter::endObject(Open object) {
  const std::size_t count = members_.size() - object.firstMember;
  endArray(object, count);
  members_.push_back(size_);
  const std::size_t* starts = &members_[object.firstMember];
  std::vector<std::uint32_t>& order = orders_[std::min(count, orders_.size() - 1)];
  const auto byName = [&](std::uint32_t a, std::uint32_t b) {
    return isBefore(starts[a], starts[b]);
  };
  if (order.size() != count || !std::ranges::is_sorted(order, byName)) {
    order.resize(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, byName);
  }
  if (!std::ranges::is_sorted(order)) {
    std::uint8_t* place = &bytes_[starts[0]];
    unsorted_.assign(place, &bytes_[size_]);
    for (const std::uint32_t member : order) {
      place = std::copy_n(&unsorted_[starts[member] - starts[0]],
                          starts[member + 1] - starts[member], place);
    }
  }
  members_.resize(object.firstMember);
}

}  // namespace replay
