#pragma once

#include "replay/records.h"

namespace replay {

/// A saved game is a replay with a start state and no ticks, so it has a replay's checksums and
/// versions. This is the header of one that holds `save`, the state of `game` at `tick`.
inline Header savedGame(const Header& game, Tick tick, Buffer save) {
  return {.model = game.model,
          .seed = game.seed,
          .config = game.config,
          .firstTick = tick + 1,
          .startState = std::move(save)};
}

}  // namespace replay
