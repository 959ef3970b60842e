#include "fields/scalars.h"

#include <fmt/format.h>

#include "core/parse_real.h"
#include "core/text.h"

namespace replay::fields {
namespace {

const replay_name& namedBy(const Json& json, const replay_name* names) {
  std::vector<std::string_view> choices;
  for (; names->name != nullptr; ++names) {
    if (json.asString() == names->name) return *names;
    choices.emplace_back(names->name);
  }
  json.fail(fmt::format("unknown name {}; {}", json.raw(), suggestName(json.asString(), choices)));
}

bool hasNameFor(std::int64_t value, const replay_name* names) {
  while (names->name != nullptr && names->value != value) ++names;
  return names->name != nullptr;
}

std::int64_t integerFrom(const Json& json, const Node& node) {
  const replay_name* names = node.line->names;
  if (names != nullptr && json.is(Json::Type::String)) return namedBy(json, names).value;
  const std::uint64_t highest = highestOf(node);
  const auto most = static_cast<std::int64_t>(highest);
  const std::int64_t value = node.isSigned ? json.asSigned(-most - 1, most)
                                           : static_cast<std::int64_t>(json.asUnsigned(highest));
  // A game is likely to index a table by its enum.
  if (names != nullptr && node.line->takes_any_value == 0 && !hasNameFor(value, names)) {
    json.fail(
        fmt::format("{} has no name; give a name, or let the field take any number", json.raw()));
  }
  return value;
}

}  // namespace

std::uint64_t highestOf(const Node& node) {
  const std::size_t bits = node.kind == Node::Kind::Bits ? node.bitCount : node.size * 8;
  return UINT64_MAX >> (64 - bits) >> (node.isSigned ? 1 : 0);
}

std::int64_t bitsFrom(const Json& json, const Node& node) {
  if (node.kind == Node::Kind::Bool) return json.asBool() ? 1 : 0;
  if (node.kind != Node::Kind::Real) return integerFrom(json, node);
  return node.size == 4 ? parseReal<float, std::uint32_t>(json)
                        : static_cast<std::int64_t>(parseReal<double, std::uint64_t>(json));
}

replay_function functionFrom(const Json& json, const Node& node) {
  return json.is(Json::Type::Null) ? nullptr : namedBy(json, node.line->names).function;
}

const void* tableElementFrom(const Json& json, const Node& node) {
  if (json.is(Json::Type::Null)) return nullptr;
  const replay_line& line = *node.line;
  return static_cast<const char*>(line.table) +
         json.asUnsigned(line.table_length - 1) * line.table_stride;
}

}  // namespace replay::fields
