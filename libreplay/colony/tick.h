#pragma once

#include "colony/world.h"

namespace replay::colony {

/// Moves time on, and returns the messages of the last tick. Commands come next.
std::span<const Message> beginTick(World& world);

/// Delivers `mail`, then updates the actors that are due: units, then buildings, in slot order.
void runActors(World& world, std::span<const Message> mail);

}  // namespace replay::colony
