#pragma once

#include <string_view>

#include "replay/bytes.h"

namespace replay::fuzz {

/// Loads a colony's saved state, and plays on.
void playFromSave(Bytes save);
/// Founds a colony with a rules file, and plays it.
void playByRules(Bytes rules);
/// Runs `input` as a script's source or, if it starts with a zero, as bytecode.
void runScript(Bytes input);

/// Throws Error for a config whose colony is lawful, but so large that it would slow the search.
void refuseLargeColony(std::string_view config);

}  // namespace replay::fuzz
