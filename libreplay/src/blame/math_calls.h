#pragma once

// Finds the call of a Math function that makes two JavaScript engines play a game differently.

#include "blame/build_pair.h"
#include "blame/lead.h"

namespace replay {

/// Gives the build of that name, whose processes also have these environment variables.
using BuildWithEnvironment = std::function<ModelFactory(
    const std::string& name, std::vector<std::pair<std::string, std::string>> environment)>;

/// Adds the leads and notes for two builds in different engines, which differ after `tick`. Returns
/// whether a call is proved to be the cause. What goes wrong is a note.
bool addMathLeads(Blame& blame, Tick tick, const BuildPair& pair,
                  const BuildWithEnvironment& buildWith);

}  // namespace replay
