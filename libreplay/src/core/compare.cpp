#include "core/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "core/canonical_json.h"
#include "core/field_path.h"
#include "core/grown_types.h"
#include "core/packed.h"
#include "core/pruned_pair.h"
#include "core/value_json.h"

namespace replay {
namespace {

/// A list's elements by the value of their `id`.
using ElementsById = std::unordered_map<std::string, const Json*>;

/// Counts a difference, and lists it if there is room. Only then is `describe` called.
template <typename Describe>
void add(FieldDifferences& into, std::size_t mostListed, Describe describe) {
  if (++into.total <= mostListed) into.listed.push_back(describe());
}

class JsonComparison {
 public:
  struct Options {
    std::size_t mostListed;
    bool bySpelling = false;
    NewMembers newMembers = NewMembers::Differ;
    bool listsNewFields = false;  ///< Each field of a value that only `b` has is listed too.
  };

  /// `a` may be null, and then all of `b` is new.
  static FieldDifferences between(const Schema& schemaOfA, const Json* a, const Json& b,
                                  const Options& options) {
    JsonComparison comparison(options, TypeTable::of(schemaOfA));
    a != nullptr ? comparison.compare(a, &b) : comparison.listFieldsOf(b);
    return std::move(comparison.result_);
  }

 private:
  JsonComparison(const Options& options, const TypeTable* types)
      : options_(options), types_(types), struct_(types != nullptr ? &types->root() : nullptr) {}

  void compare(const Json* a, const Json* b) {
    if (isSameText(a, b)) return;
    const bool isOneType = a != nullptr && b != nullptr && a->type() == b->type();
    if (isOneType && a->is(Json::Type::Object)) return compareObjects(*a, *b);
    if (isOneType && a->is(Json::Type::Array)) return compareLists(*a, *b);
    if (isOneType && !options_.bySpelling && left_(*a) == right_(*b)) return;
    report(a, b);
    if (a == nullptr) listFieldsOf(*b);
  }

  void listFieldsOf(const Json& value) {
    if (!options_.listsNewFields) return;
    const Json empty;
    if (value.is(Json::Type::Object)) compareObjects(empty, value);
    if (value.is(Json::Type::Array)) compareLists(empty, value);
  }

  /// Members that share a name pair up in their order, as they are hashed.
  void compareObjects(const Json& a, const Json& b) {
    auto left = a.begin();
    auto right = b.begin();
    for (; left != a.end() && right != b.end() && (*left).key() == (*right).key(); ++left, ++right)
      compareMembers(&*left, &*right);
    std::multimap<std::string_view, const Json*> unpaired;
    for (; right != b.end(); ++right) unpaired.emplace((*right).key(), &*right);
    for (; left != a.end(); ++left) {
      const auto partner = unpaired.lower_bound((*left).key());
      const bool hasPartner = partner != unpaired.end() && partner->first == (*left).key();
      compareMembers(&*left, hasPartner ? partner->second : nullptr);
      if (hasPartner) unpaired.erase(partner);
    }
    std::vector<const Json*> onlyInB;
    for (const auto& [name, member] : unpaired) {
      // Another member of a union that a's schema had is not new.
      if (options_.newMembers == NewMembers::Differ || fieldNamed(name) != nullptr)
        onlyInB.push_back(member);
    }
    std::ranges::sort(onlyInB);
    for (const Json* member : onlyInB) compareMembers(nullptr, member);
  }

  [[nodiscard]] const FieldType* fieldNamed(std::string_view name) const {
    return struct_ != nullptr ? struct_->find(name) : nullptr;
  }

  void compareMembers(const Json* a, const Json* b) {
    if (isSameText(a, b)) return;
    const std::string_view name = (a != nullptr ? a : b)->key();
    const FieldType* field = fieldNamed(name);
    const bool isStruct = field != nullptr && (field->type.kind == TypeKind::Struct ||
                                               field->type.kind == TypeKind::Group);
    const StructType* holder =
        std::exchange(struct_, isStruct ? &types_->structs()[field->type.index] : nullptr);
    descend(memberStep(name), a, b);
    struct_ = holder;
  }

  /// Returns nothing unless each element has an id of its own.
  std::optional<ElementsById> elementsById(const Json& list) {
    ElementsById elements;
    for (const Json& element : list) {
      const Json* id = element.find("id");
      if (id == nullptr || !elements.emplace(left_(*id), &element).second) return std::nullopt;
    }
    return elements;
  }

  void compareLists(const Json& a, const Json& b) {
    const auto inA = elementsById(a);
    const auto inB = inA ? elementsById(b) : std::nullopt;
    if (!inB) return compareByPosition(a, b);
    const auto partnerIn = [&](const ElementsById& others, const Json& element) {
      const auto found = others.find(std::string(left_(element.get("id"))));
      return found != others.end() ? found->second : nullptr;
    };
    const auto stepTo = [](const Json& element) { return idStep(element.get("id").numberText()); };
    const std::size_t before = result_.total;
    std::vector<const Json*> partners;
    for (const Json& element : a) {
      const Json* partner = partners.emplace_back(partnerIn(*inB, element));
      if (!isSameText(&element, partner)) descend(stepTo(element), &element, partner);
    }
    for (const Json& element : b) {
      if (partnerIn(*inA, element) == nullptr) descend(stepTo(element), nullptr, &element);
    }
    // The same elements in another order are still another list.
    if (result_.total == before && !std::ranges::is_sorted(partners)) compareByPosition(a, b);
  }

  void compareByPosition(const Json& a, const Json& b) {
    auto left = a.begin();
    auto right = b.begin();
    for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
      const Json* inA = i < a.size() ? &*left : nullptr;
      const Json* inB = i < b.size() ? &*right : nullptr;
      if (!isSameText(inA, inB)) descend(fmt::format("[{}]", i), inA, inB);
      if (i < a.size()) ++left;
      if (i < b.size()) ++right;
    }
  }

  static bool isSameText(const Json* a, const Json* b) {
    return a != nullptr && b != nullptr && a->raw() == b->raw();
  }

  [[nodiscard]] const Json* labelHere() const {
    for (std::size_t depth = holders_.size(); depth > 0; --depth) {
      const Json* label = holders_[depth - 1]->find("label");
      if (label != nullptr && label->is(Json::Type::String)) return label;
    }
    return nullptr;
  }

  void descend(const std::string& step, const Json* a, const Json* b) {
    path_ += step;
    holders_.push_back(a != nullptr ? a : b);
    compare(a, b);
    holders_.pop_back();
    path_.resize(path_.size() - step.size());
  }

  void report(const Json* a, const Json* b) {
    const auto text = [](const Json* json) {
      JsonWriter out;
      json == nullptr ? static_cast<void>(out.null()) : writeJson(out, *json);
      return out.text();
    };
    const auto isNull = [](const Json* json) {
      return json != nullptr && json->is(Json::Type::Null);
    };
    add(result_, options_.mostListed, [&] {
      return FieldDifference{.path = path_.empty() ? "value" : joinedPath("", path_),
                             .a = text(a),
                             .b = text(b),
                             .label = labelHere() != nullptr ? text(labelHere()) : "",
                             .nullSide = isNull(a)   ? "a"
                                         : isNull(b) ? "b"
                                                     : ""};
    });
  }

  Options options_;
  const TypeTable* types_;    // Those of `a`, or null if it is JSON.
  const StructType* struct_;  // The type of what is at `path_` in `a`, if that is a struct.
  std::string path_;
  std::vector<const Json*> holders_;  // The value at each step of `path_`.
  CanonicalJson left_;
  CanonicalJson right_;
  FieldDifferences result_;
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
  if (value.schema.isJson() && !packed::isPacked(value.bytes))
    return document.parse(asText(value.bytes));
  JsonWriter out;
  writeValue(out, value.schema, value.bytes, style);
  return document.parse(out.text());
}

FieldDifferences compareAs(TypedValue a, TypedValue b, JsonStyle style,
                           const JsonComparison::Options& options) {
  if (a.schema.encoding() == Schema::Encoding::Raw ||
      b.schema.encoding() == Schema::Encoding::Raw) {
    return compareBytes(a.bytes, b.bytes, options.mostListed);
  }
  // JSON text has to be parsed anyway, and its equal parts then cost one comparison each.
  const bool isBinary =
      !a.schema.isJson() || (packed::isPacked(a.bytes) && packed::isPacked(b.bytes));
  const bool prunes = isBinary && style == JsonStyle::Comparable &&
                      (a.schema == b.schema || (a.schema.isJson() && b.schema.isJson()));
  JsonWriter prunedA;
  JsonWriter prunedB;
  if (prunes && !writePrunedPair(a, b, prunedA, prunedB)) return {};
  JsonDocument left;
  JsonDocument right;
  if (prunes) {
    return JsonComparison::between(a.schema, &left.parse(prunedA.text()),
                                   right.parse(prunedB.text()), options);
  }
  return JsonComparison::between(a.schema, &parseAs(left, a, style), parseAs(right, b, style),
                                 options);
}

}  // namespace

FieldDifferences compareValues(TypedValue a, TypedValue b, std::size_t mostListed,
                               NewMembers newMembers) {
  if (std::ranges::equal(a.bytes, b.bytes) && a.schema == b.schema) return {};
  const auto gains =
      newMembers == NewMembers::Differ ? packed::Gains::Tags : packed::Gains::TagsAndEnumNames;
  if (a.schema.isJson() && b.schema.isJson() && packed::differOnlyByGains(a.bytes, b.bytes, gains))
    return {};
  return compareAs(a, b, JsonStyle::Comparable,
                   {.mostListed = mostListed, .newMembers = newMembers});
}

FieldDifferences compareViews(TypedValue a, TypedValue b, std::size_t mostListed) {
  const JsonComparison::Options options{.mostListed = mostListed, .bySpelling = true};
  FieldDifferences result = compareAs(a, b, JsonStyle::Comparable, options);
  if (result.empty()) return compareAs(a, b, JsonStyle::Exact, options);
  // Clang 14 cannot compile the version in std::ranges with GCC 12's library.
  std::stable_partition(
      result.listed.begin(), result.listed.end(),
      [](const FieldDifference& field) { return !equalAsJson(field.a, field.b); });
  return result;
}

FieldDifferences writesBetween(const Schema& schema, std::optional<Bytes> before, Bytes after,
                               std::size_t mostListed) {
  const JsonComparison::Options options{
      .mostListed = mostListed, .bySpelling = true, .listsNewFields = true};
  if (before) return compareAs({schema, *before}, {schema, after}, JsonStyle::Comparable, options);
  if (schema.encoding() == Schema::Encoding::Raw) return {};
  JsonDocument document;
  return JsonComparison::between(
      schema, nullptr, parseAs(document, {schema, after}, JsonStyle::Comparable), options);
}

bool equalAsJson(std::string_view a, std::string_view b) {
  if (a == b) return true;
  JsonDocument left;
  JsonDocument right;
  const Json* one = left.tryParse(a);
  const Json* other = right.tryParse(b);
  return one != nullptr && other != nullptr && CanonicalJson()(*one) == CanonicalJson()(*other);
}

}  // namespace replay
