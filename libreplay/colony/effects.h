#pragma once

// The scripts of traps and abilities.

#include "colony/objects.h"

namespace replay::colony {

class World;

/// Throws Error (BadInput) with the column of a fault.
gameplay::Script compileEffect(std::string_view source);

struct Cause {
  Seat seat = 0;
  Cell at;
  UnitId unit;  ///< None for a trap.
};

/// `target` must exist. It feels the effect in the next tick.
void runEffect(World& world, const gameplay::Script& script, Cause cause, UnitId target);

}  // namespace replay::colony
