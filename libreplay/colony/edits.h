#pragma once

// The one path by which undoable commands, undos and redos change the world.

#include "colony/world.h"

namespace replay::colony {

/// Why a command is rejected. Empty if it is not.
using Refusal = std::string;

/// Whether `edit` could follow `earlier`, were those applied. Changes nothing.
Refusal checkEdit(const World& world, Seat seat, const Edit& edit, std::span<const Edit> earlier);

/// Applies edits that passed their checks, and turns them into the edits that would reverse that.
void applyEdits(World& world, Seat seat, std::span<Edit> edits);

Refusal checkOwnUnit(const World& world, Seat seat, UnitId id);

/// The edit that would cancel an order.
Edit droppingOf(const World& world, const Order& order);

}  // namespace replay::colony
