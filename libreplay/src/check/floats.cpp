#include "check/floats.h"

#include <bit>
#include <charconv>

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

/// A float's position among all of its width, counted from zero.
template <typename Real, typename Bits>
std::optional<std::int64_t> rankOf(std::string_view text) {
  Real number = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number) != std::from_chars_result{end, std::errc{}}) {
    return std::nullopt;
  }
  const auto bits = std::bit_cast<Bits>(number);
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

}  // namespace

void measureFloats(FieldDifferences& fields, const Schema& schema) {
  const TypeTable* types = TypeTable::of(schema);
  for (FieldDifference& field : fields.listed) {
    const bool hasFraction = (field.a + field.b).find_first_of(".eE") != std::string::npos;
    const TypeKind kind = types != nullptr ? kindAt(*types, field.path)
                          : hasFraction    ? TypeKind::Float64
                                           : TypeKind::Void;
    if (kind == TypeKind::Float32) field.ulps = distanceIn<float, std::int32_t>(field);
    if (kind == TypeKind::Float64) field.ulps = distanceIn<double, std::int64_t>(field);
  }
}

}  // namespace replay
