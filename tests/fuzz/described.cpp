#include "fuzz/described.h"

#include <cstdlib>

#include "../fields/c_world.h"
#include "core/error_from.h"
#include "fuzz/targets.h"
#include "replay/described.h"

namespace replay::fuzz {
namespace {

struct OwnedWorld : CWorld {
  OwnedWorld() : CWorld() {}
  ~OwnedWorld() {
    constexpr std::string_view nothing =
        R"({"units":{},"shapes":[],"things":[],"timers":[],"xs":[],"spots":[],"tree":null})";
    replay::errorFrom([&] { codec.read(asBytes(nothing), static_cast<CWorld*>(this)); });
    std::free(xs);
    std::free(static_cast<void*>(spots));
  }

  FieldCodec codec{c_world_type()};
};

}  // namespace

void loadDescribed(Bytes input) {
  OwnedWorld owner;
  CWorld* world = &owner;
  for (const std::string_view line : split(asText(input), "\n")) {
    errorFrom([&] { owner.codec.read(asBytes(line), world); });
    const std::string shown = owner.codec.toJson(world);
    const std::optional<Error> refusal =
        errorFrom([&] { owner.codec.read(asBytes(shown), world); });
    if (refusal || owner.codec.toJson(world) != shown)
      throw std::logic_error("a described state does not load as it was shown: " + shown);
  }
}

}  // namespace replay::fuzz
