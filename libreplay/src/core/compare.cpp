#include "core/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <unordered_map>

#include "core/exact_number.h"
#include "core/value_json.h"

namespace replay {
namespace {

/// Integers are exact; fractions are equal if they give the same double.
ExactNumber numberOf(const Json& json) {
  const char* start = json.raw().data();
  const char* end = start + json.raw().size();
  const std::from_chars_result all{end, std::errc{}};
  if (std::int64_t whole = 0; std::from_chars(start, end, whole) == all)
    return ExactNumber::of(whole);
  if (std::uint64_t large = 0; std::from_chars(start, end, large) == all)
    return ExactNumber::of(large);
  double real = 0;
  std::from_chars(start, end, real);
  return ExactNumber::of(real);
}

std::uint64_t mixed(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t product = (a ^ std::rotl(b, 29)) * 0x9e3779b97f4a7c15 + b;
  return (product ^ product >> 32) * 0xd6e8feb86659fd93;
}

std::uint64_t fingerprintOf(const Json& json) {
  const std::hash<std::string_view> hashText;
  auto result = static_cast<std::uint64_t>(json.type());
  switch (json.type()) {
    case Json::Type::Object:
      for (const Json& member : json)
        result += mixed(hashText(member.key()), fingerprintOf(member));
      return result;
    case Json::Type::Array:
      for (const Json& element : json) result = mixed(result, fingerprintOf(element));
      return result;
    case Json::Type::Number: {
      const ExactNumber number = numberOf(json);
      const std::hash<double> hashReal;
      return mixed(hashReal(number.rounded), hashReal(number.rest));
    }
    default:
      return mixed(result, hashText(json.is(Json::Type::String) ? json.asString() : json.raw()));
  }
}

/// The children of an object by key, or of an array by the `id` of each.
struct NamedChildren {
  std::vector<std::string_view> order;
  std::unordered_map<std::string_view, const Json*> byName;

  /// Nothing if a child has no name of its own.
  static std::optional<NamedChildren> of(const Json& parent) {
    NamedChildren children;
    for (const Json& child : parent) {
      const Json* id = child.find("id");
      if (parent.is(Json::Type::Array) && id == nullptr) return std::nullopt;
      const std::string_view name = parent.is(Json::Type::Array) ? id->numberText() : child.key();
      if (!children.byName.emplace(name, &child).second) return std::nullopt;
      children.order.push_back(name);
    }
    return children;
  }

  [[nodiscard]] const Json* find(std::string_view name) const {
    const auto found = byName.find(name);
    return found == byName.end() ? nullptr : found->second;
  }
};

/// Counts a difference, and lists it if there is room. Only then is `describe` called.
template <typename Describe>
void add(FieldDifferences& into, std::size_t mostListed, Describe describe) {
  if (++into.total <= mostListed) into.listed.push_back(describe());
}

class JsonComparison {
 public:
  JsonComparison(bool bySpelling, std::size_t mostListed)
      : bySpelling_(bySpelling), mostListed_(mostListed) {}

  void compare(const Json* a, const Json* b) {
    const bool isOneType = a != nullptr && b != nullptr && a->type() == b->type();
    if (isOneType && a->raw() == b->raw()) return;
    if (isOneType && (a->is(Json::Type::Object) || a->is(Json::Type::Array))) {
      compareChildren(*a, *b);
    } else if (!isOneType || bySpelling_ || !equalScalars(*a, *b)) {
      if (a != nullptr || !path_.empty()) report(a, b);
      if (emptyValues != nullptr && a == nullptr &&
          (b->is(Json::Type::Object) || b->is(Json::Type::Array))) {
        compareChildren(emptyValues->get(b->is(Json::Type::Array) ? "list" : "object"), *b);
      }
    }
  }

  FieldDifferences result;
  /// If set, a value that only `b` has is also compared with an empty one, which lists its fields.
  const Json* emptyValues = nullptr;

 private:
  static bool equalScalars(const Json& a, const Json& b) {
    if (a.is(Json::Type::Number)) return numberOf(a) == numberOf(b);
    return a.is(Json::Type::String) && a.asString() == b.asString();
  }

  void compareChildren(const Json& a, const Json& b) {
    const auto namedA = NamedChildren::of(a);
    const auto namedB = NamedChildren::of(b);
    if (!namedA || !namedB) {
      a.is(Json::Type::Array) ? compareByPosition(a, b) : report(&a, &b);
      return;
    }
    const std::size_t before = result.total;
    const auto step = [&](std::string_view name) {
      if (a.is(Json::Type::Array)) return fmt::format("[id={}]", name);
      return fmt::format("{}{}", path_.empty() ? "" : ".", name);
    };
    for (const std::string_view name : namedA->order) {
      descend(step(name), namedA->find(name), namedB->find(name));
    }
    for (const std::string_view name : namedB->order) {
      if (namedA->find(name) == nullptr) descend(step(name), nullptr, namedB->find(name));
    }
    // The same elements in another order are still another list.
    if (a.is(Json::Type::Array) && result.total == before && namedA->order != namedB->order) {
      compareByPosition(a, b);
    }
  }

  void compareByPosition(const Json& a, const Json& b) {
    auto left = a.begin();
    auto right = b.begin();
    for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
      descend(fmt::format("[{}]", i), i < a.size() ? &*left : nullptr,
              i < b.size() ? &*right : nullptr);
      if (i < a.size()) ++left;
      if (i < b.size()) ++right;
    }
  }

  void descend(const std::string& step, const Json* a, const Json* b) {
    path_ += step;
    compare(a, b);
    path_.resize(path_.size() - step.size());
  }

  void report(const Json* a, const Json* b) {
    const auto text = [](const Json* json) {
      JsonWriter out;
      json == nullptr ? static_cast<void>(out.null()) : writeJson(out, *json);
      return out.text();
    };
    add(result, mostListed_, [&] {
      return FieldDifference{path_.empty() ? "value" : path_, text(a), text(b)};
    });
  }

  bool bySpelling_;
  std::size_t mostListed_;
  std::string path_;
};

FieldDifferences compareBytes(Bytes a, Bytes b, std::size_t mostListed) {
  FieldDifferences result;
  if (a.size() != b.size()) result.add("size", std::to_string(a.size()), std::to_string(b.size()));
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (a[i] == b[i]) continue;
    add(result, mostListed, [&] {
      return FieldDifference{fmt::format("bytes[0x{:04x}]", i), std::to_string(a[i]),
                             std::to_string(b[i])};
    });
  }
  return result;
}

const Json& parseAs(JsonDocument& document, TypedValue value, JsonStyle style) {
  if (value.schema.encoding() == Schema::Encoding::Json) return document.parse(asText(value.bytes));
  JsonWriter out;
  writeValue(out, value.schema, value.bytes, style);
  return document.parse(out.text());
}

FieldDifferences compareAs(TypedValue a, TypedValue b, JsonStyle style, bool bySpelling,
                           std::size_t mostListed) {
  if (a.schema.encoding() == Schema::Encoding::Raw ||
      b.schema.encoding() == Schema::Encoding::Raw) {
    return compareBytes(a.bytes, b.bytes, mostListed);
  }
  JsonDocument left;
  JsonDocument right;
  JsonComparison comparison(bySpelling, mostListed);
  comparison.compare(&parseAs(left, a, style), &parseAs(right, b, style));
  return std::move(comparison.result);
}

}  // namespace

FieldDifferences compareValues(TypedValue a, TypedValue b, std::size_t mostListed) {
  if (std::ranges::equal(a.bytes, b.bytes) && a.schema == b.schema) return {};
  return compareAs(a, b, JsonStyle::Comparable, false, mostListed);
}

FieldDifferences compareViews(TypedValue a, TypedValue b, std::size_t mostListed) {
  FieldDifferences result = compareAs(a, b, JsonStyle::Comparable, true, mostListed);
  if (result.empty()) return compareAs(a, b, JsonStyle::Exact, true, mostListed);
  // Clang 14 cannot compile the version in std::ranges with GCC 12's library.
  std::stable_partition(
      result.listed.begin(), result.listed.end(),
      [](const FieldDifference& field) { return !equalAsJson(field.a, field.b); });
  return result;
}

FieldDifferences writesBetween(const Schema& schema, std::optional<Bytes> before, Bytes after,
                               std::size_t mostListed) {
  if (schema.encoding() == Schema::Encoding::Raw)
    return before ? compareBytes(*before, after, mostListed) : FieldDifferences();
  JsonDocument empty;
  JsonDocument left;
  JsonDocument right;
  JsonComparison comparison(true, mostListed);
  comparison.emptyValues = &empty.parse(R"({"list":[],"object":{}})");
  comparison.compare(before ? &parseAs(left, {schema, *before}, JsonStyle::Comparable) : nullptr,
                     &parseAs(right, {schema, after}, JsonStyle::Comparable));
  return std::move(comparison.result);
}

std::uint64_t fingerprintOf(TypedValue value, JsonDocument& scratch) {
  if (value.schema.encoding() == Schema::Encoding::Raw) {
    return std::hash<std::string_view>()(asText(value.bytes));
  }
  return fingerprintOf(parseAs(scratch, value, JsonStyle::Comparable));
}

bool equalAsJson(std::string_view a, std::string_view b) {
  if (a == b) return true;
  JsonDocument left;
  JsonDocument right;
  if (left.tryParse(a) == nullptr || right.tryParse(b) == nullptr) return false;
  return compareValues({Schema::json(), asBytes(a)}, {Schema::json(), asBytes(b)}).empty();
}

void writeDifferences(JsonWriter& out, const FieldDifferences& differences) {
  out.beginArray();
  for (const FieldDifference& field : differences.listed) {
    out.beginObject().member("path", field.path);
    out.key("a").raw(field.a).key("b").raw(field.b);
    if (field.ulps) out.member("ulps", *field.ulps);
    out.endObject();
  }
  out.endArray();
}

}  // namespace replay
