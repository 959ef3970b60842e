#include "core/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

struct WholeNumber {
  bool negative = false;
  bool overflows = false;
  std::uint64_t magnitude = 0;
};

WholeNumber readWholeNumber(const Json& json) {
  std::string_view text = json.numberText();
  WholeNumber number{.negative = text.starts_with('-')};
  if (number.negative) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number.magnitude);
  if (error == std::errc::invalid_argument) json.failExpecting("a whole number");
  number.overflows = error != std::errc{};
  if (rest == end) return number;
  if (*rest == '.' && std::all_of(rest + 1, end, [](char digit) { return digit == '0'; })) {
    return number;
  }

  double real = 0;
  if (std::from_chars(text.data(), end, real).ptr != end || real != std::floor(real)) {
    json.failExpecting("a whole number");
  }
  if (real > 0x1p53) json.failExpecting("a whole number written out in digits");
  return {number.negative, false, static_cast<std::uint64_t>(real)};
}

}  // namespace

const Json* Json::find(std::string_view name) const {
  if (!is(Type::Object)) return nullptr;
  for (const Json& member : *this) {
    if (member.key() == name) return &member;
  }
  return nullptr;
}

const Json& Json::get(std::string_view name) const {
  const Json* member = asObject().find(name);
  if (member == nullptr) fail(fmt::format("\"{}\" is missing; add it", name));
  return *member;
}

const Json& Json::asArray() const {
  if (!is(Type::Array)) failExpecting("a list [...]");
  return *this;
}

const Json& Json::asObject() const {
  if (!is(Type::Object)) failExpecting("an object {...}");
  return *this;
}

const Json& Json::expectKeys(std::span<const std::string_view> names) const {
  for (const Json& member : asObject()) {
    if (std::ranges::find(names, member.key()) == names.end()) {
      member.fail("unknown key; " + suggestName(member.key(), names));
    }
    if (find(member.key()) != &member) member.fail("given twice; keep one");
  }
  return *this;
}

bool Json::asBool() const {
  if (!is(Type::Bool)) failExpecting("true or false");
  return raw() == "true";
}

std::string_view Json::asString() const {
  if (!is(Type::String)) failExpecting("text in double quotes");
  return string();
}

std::string Json::asExactText() const {
  const Json* encoded = find("base64");
  if (encoded == nullptr || size() != 1) return std::string(asString());
  return std::string(asText(encoded->asBase64()));
}

Buffer Json::asBase64() const {
  auto bytes = is(Type::String) ? fromBase64(string()) : std::nullopt;
  if (!bytes) failExpecting("base64 text");
  return std::move(*bytes);
}

Buffer Json::asHex() const {
  auto bytes = is(Type::String) ? fromHex(string()) : std::nullopt;
  if (!bytes) failExpecting("pairs of hex digits in double quotes");
  return std::move(*bytes);
}

std::int64_t Json::asSigned(std::int64_t least, std::int64_t most) const {
  const WholeNumber number = readWholeNumber(*this);
  const auto value =
      static_cast<std::int64_t>(number.negative ? 0 - number.magnitude : number.magnitude);
  const bool wrapped = value != 0 && (value < 0) != number.negative;
  if (number.overflows || wrapped || value < least || value > most) {
    fail(fmt::format("{} is out of range; use {} to {}", numberText(), least, most));
  }
  return value;
}

std::uint64_t Json::asUnsigned(std::uint64_t most) const {
  const WholeNumber number = readWholeNumber(*this);
  if (number.overflows || (number.negative && number.magnitude != 0) || number.magnitude > most) {
    fail(fmt::format("{} is out of range; use 0 to {}", numberText(), most));
  }
  return number.magnitude;
}

std::string Json::place() const {
  const Json* root = this - index_;
  std::string path;
  for (const Json* parent = root; parent != this;) {
    std::size_t position = 0;
    const Json* child = parent + 1;
    for (; child + child->nodes() <= this; child += child->nodes()) ++position;
    path += parent->is(Type::Array) ? fmt::format("[{}]", position)
                                    : fmt::format("{}{}", path.empty() ? "" : ".", child->key());
    parent = child;
  }
  if (root->raw().find('\n') == std::string_view::npos) return path;
  const auto line = std::count(root->key_, raw_, '\n') + 1;
  return fmt::format("line {}{}{}", line, path.empty() ? "" : ": ", path);
}

void Json::fail(const Message& problem) const {
  const std::string where = place();
  throw Error(ErrorCode::BadInput, where.empty() ? problem : where + ": " + problem);
}

void Json::failExpecting(std::string_view what) const {
  constexpr std::size_t longestShown = 40;
  const std::string_view shown = raw().substr(0, std::min(longestShown, raw().find('\n')));
  fail(fmt::format("expected {}, found {}{}", what, shown, shown == raw() ? "" : "..."));
}

}  // namespace replay
