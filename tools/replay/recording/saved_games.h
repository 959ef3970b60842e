#pragma once

#include "cli/recording/feed.h"

namespace replay::cli {

/// Writes each game that is saved from within the game to `folder`/SLOT.rply, replacing the last.
void writeSavedGames(const std::string& folder, const Header& header, Tick tick,
                     const StepOutput& output);

}  // namespace replay::cli
