#pragma once

// The world as a State of formats/colony.capnp.

#include "colony/slots.h"

namespace replay::colony {

/// In canonical form, since the bytes of a slot are hashed.
Buffer writeState(const World& world, const Slots& slots);

/// For bytes that writeState() wrote or readSavedGame() accepted.
std::unique_ptr<World> readSlot(const Rules& rules, Bytes state);

struct Game {
  std::unique_ptr<World> world;
  Slots slots;
};

/// For bytes from anywhere. Throws Error (BadInput) unless they are a game that is safe to run.
Game readSavedGame(const Rules& rules, Bytes state);

}  // namespace replay::colony
