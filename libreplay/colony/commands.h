#pragma once

#include "colony/slots.h"

namespace replay::colony {

/// Carries out a command of formats/colony.capnp, or changes nothing and says why.
/// `scratch` only saves allocating.
Refusal runCommand(World& world, Slots& slots, Seat seat, Bytes payload,
                   std::vector<Edit>& scratch);

}  // namespace replay::colony
