#include "convert/bk2/neutral.h"

namespace replay::bk2 {
namespace {

struct KnownAxis {
  std::string_view platform;
  std::string_view nameEnd;
  std::int32_t neutral = 0;
};

constexpr KnownAxis knownAxes[] = {
    {"PSX", "Stick X", 128}, {"PSX", "Stick Y", 128}, {"NDS", "Touch X", 128},
    {"NDS", "Touch Y", 96},  {"3DS", "Touch X", 160}, {"3DS", "Touch Y", 120},
    {"3DS", "Tilt X", 160},  {"3DS", "Tilt Y", 120},  {"3DS", "Pad X", 0},
    {"3DS", "Pad Y", 0},     {"3DS", "Stick X", 0},   {"3DS", "Stick Y", 0},
    {"N64", "Axis", 0},
};

}  // namespace

std::vector<std::int32_t> neutralValuesOf(std::string_view platform, const Controls& controls,
                                          const FrameLine& usual) {
  const std::vector<FieldType>& fields = TypeTable::of(controls.schema())->root().fields;
  std::vector<std::int32_t> values(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (usual.kinds[i] != FrameLine::axis) continue;
    values[i] = usual.values[i];
    for (const KnownAxis& axis : knownAxes) {
      if (axis.platform == platform && fields[i].name.ends_with(axis.nameEnd)) {
        values[i] = axis.neutral;
      }
    }
  }
  return values;
}

}  // namespace replay::bk2
