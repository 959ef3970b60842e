#pragma once

#include "cli/arguments.h"
#include "record/new_game.h"

namespace replay::cli {

void declareNewGame(Arguments& arguments, NewGame& game);

}  // namespace replay::cli
