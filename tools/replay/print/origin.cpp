#include "cli/print/origin.h"

#include <fmt/format.h>

namespace replay::cli {

std::string Origin::describe() const {
  if (firstDivergentTick) {
    return fmt::format("played by the game, which diverged from the replay at tick {}",
                       firstDivergentTick->value);
  }
  return kind == Kind::Game   ? "played by the game from the start"
         : kind == Kind::Seek ? "played by the game from the nearest keyframe"
                              : "read from the file";
}

void Origin::write(JsonWriter& out) const {
  out.member("origin", kind == Kind::Game ? "game" : kind == Kind::Seek ? "seek" : "file");
  if (firstDivergentTick) out.member("firstDivergentTick", firstDivergentTick);
}

}  // namespace replay::cli
