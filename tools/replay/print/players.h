#pragma once

#include "cli/console.h"
#include "convert/w3g/players.h"

namespace replay::cli {

/// Adds the member `players`, unless there are none.
void writePlayers(JsonWriter& out, std::span<const w3g::Player> players);
void printPlayers(Console& console, std::span<const w3g::Player> players);

}  // namespace replay::cli
