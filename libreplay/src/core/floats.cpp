#include "core/floats.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/parse_number.h"
#include "core/type_table.h"

namespace replay {
namespace {

/// What a path such as `units[id=3].place.x` leads to; Void if nothing.
TypeKind kindAt(const TypeTable& types, std::string_view path) {
  const StructType* holder = &types.root();
  while (true) {
    const FieldType* field = holder->find(path.substr(0, path.find_first_of(".[")));
    if (field == nullptr) return TypeKind::Void;
    path.remove_prefix(field->name.size());
    while (path.starts_with('[') && path.find(']') != std::string_view::npos) {
      path.remove_prefix(path.find(']') + 1);
    }
    const TypeKind kind = field->type.kind;
    if (path.empty()) return kind;
    if (kind != TypeKind::Struct && kind != TypeKind::Group) return TypeKind::Void;
    holder = &types.structs()[field->type.index];
    path.remove_prefix(1);
  }
}

/// How many floats of its width lie between zero and the number; negative below zero.
template <typename Real, typename Bits>
std::optional<std::int64_t> rankOf(std::string_view text) {
  const std::optional<Real> number = parseDecimal<Real>(text);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  const auto bits = std::bit_cast<Bits>(*number);
  return bits < 0 ? std::numeric_limits<Bits>::min() - bits : bits;
}

template <typename Real, typename Bits>
std::optional<std::uint64_t> distanceIn(const FieldDifference& field) {
  const auto a = rankOf<Real, Bits>(field.a);
  const auto b = rankOf<Real, Bits>(field.b);
  if (!a || !b) return std::nullopt;
  return static_cast<std::uint64_t>(std::max(*a, *b)) -
         static_cast<std::uint64_t>(std::min(*a, *b));
}

/// Whether `text` is what some 32-bit float gives when printed with that many digits.
bool couldBeFloat32(std::string_view text) {
  const double number = parseDecimal<double>(text).value_or(0);
  if (std::abs(number) > std::numeric_limits<float>::max()) return false;
  std::string_view digits = text.substr(0, text.find_first_of("eE"));
  digits.remove_prefix(std::min(digits.find_first_of("123456789"), digits.size()));
  const auto count = std::ssize(digits) - std::ranges::count(digits, '.');
  const std::string printed =
      fmt::format("{:.{}g}", static_cast<double>(static_cast<float>(number)),
                  std::clamp<std::ptrdiff_t>(count, 1, 17));
  return parseDecimal<double>(printed).value_or(0) == number;
}

/// JSON does not state a number's width, but a double is very seldom a float32 by chance.
TypeKind kindOfJsonNumbers(const FieldDifference& field) {
  if ((field.a + field.b).find_first_of(".eE") == std::string::npos) return TypeKind::Void;
  const bool areFloats = couldBeFloat32(field.a) && couldBeFloat32(field.b) &&
                         distanceIn<float, std::int32_t>(field).value_or(0) != 0;
  return areFloats ? TypeKind::Float32 : TypeKind::Float64;
}

}  // namespace

void measureFloats(FieldDifferences& fields, const Schema& schema) {
  const TypeTable* types = TypeTable::of(schema);
  for (FieldDifference& field : fields.listed) {
    const TypeKind kind = types != nullptr ? kindAt(*types, field.path) : kindOfJsonNumbers(field);
    if (kind == TypeKind::Float32) field.ulps = distanceIn<float, std::int32_t>(field);
    if (kind == TypeKind::Float64) field.ulps = distanceIn<double, std::int64_t>(field);
  }
}

void rankFloats(FieldDifferences& fields, const Schema& schema) {
  measureFloats(fields, schema);
  std::vector<FieldDifference> floats;
  std::ranges::copy_if(fields.listed, std::back_inserter(floats),
                       [](const auto& field) { return field.ulps.has_value(); });
  std::ranges::stable_sort(floats, std::greater(), &FieldDifference::ulps);
  fields.listed.resize(std::min(fields.listed.size(), FieldDifferences::mostListed));
  auto next = floats.begin();
  for (FieldDifference& field : fields.listed) {
    if (field.ulps) field = std::move(*next++);
  }
}

FieldDifferences explainDifference(TypedValue a, TypedValue b) {
  FieldDifferences fields = compareViews(a, b, mostRankedFields);
  rankFloats(fields, b.schema);
  return fields;
}

}  // namespace replay
