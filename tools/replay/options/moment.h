#pragma once

#include "cli/arguments.h"
#include "edit/game_clock.h"

namespace replay::cli {

/// Adds an option that takes a tick or a game time. It borrows `into`.
Option& declareMoment(Arguments& arguments, std::string_view name, TickOrTime& into,
                      std::string_view help);

}  // namespace replay::cli
