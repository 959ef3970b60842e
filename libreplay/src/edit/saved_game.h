#pragma once

#include "container/clip_start.h"

namespace replay {

/// A saved game is a replay with a start state and no ticks, so it has a replay's checksums and
/// versions. This is the header of one that holds `save`, the state of `game` at `tick`.
inline Header savedGame(const Header& game, Tick tick, Buffer save) {
  Header header{.model = game.model, .seed = game.seed, .config = game.config};
  startClip(header, {tick + 1, std::move(save)});
  return header;
}

}  // namespace replay
